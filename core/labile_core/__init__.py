"""The simulated brain. It is private: programs use `labile`.

    steps/        the language in which a run is written
    text/         memory for sentences
    particles/    memory as a field of values
    engine/       runs steps on one brain, or on a cohort
    sleep/        nights, replay and pruning
    edges/        associations between cues and outcomes: start at reconsolidation.py
    rules/        equations that edges and sentences share
    parameters/   every parameter's declaration

Each imports only from those below it.
"""
