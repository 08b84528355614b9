"""The parameters of particle memory."""

import param

from labile_core.parameters.types import Group

_field = Group("Particles: field")
_types = Group("Particles: types")
_merging = Group("Particles: merging")

METHODS = ["soft", "top-k", "mdl", "surprise", "dirichlet", "inducing"]
MOST_PARTICLES = 200_000


# fmt: off
class ParticleParameters(param.Parameterized):
    """docs/reference/particle-model.md shows where each enters."""

    particles = _field.switch("Particles", "Whether experience is stored in the field.")
    bandwidth = _field(
        "Bandwidth", 0.07, "The kernel's standard deviation: how far an experience generalises.",
        soft=(0.02, 0.3), hard=(1e-6, 1e6), step=0.005)
    field_rate = _field(
        "Learning rate", 0.5, "The share of its error that one experience corrects.")
    discount = _field(
        "Discount", 0.9, "What the best next value counts for in a target.",
        soft=(0, 0.99), hard=(0, 0.999))
    novelty_threshold = _field(
        "Novelty threshold", 0.15, "The novelty above which an experience is a new particle.")
    surprise_threshold = _field(
        "Surprise threshold", 0.25, "The error above which it is one, however familiar.",
        hard=(0, 1e9))
    density_adaptation = _field(
        "Adaptation to density", 0.05, "How much each nearby particle raises both thresholds.",
        hard=(0, 100))
    neighbour_overlap = _field(
        "Neighbours from", 0.1, "The overlap from which two particles are neighbours.",
        soft=(0.01, 0.9), hard=(0.001, 0.999))
    propagation = _field(
        "Propagation", 0.01, "How far an experience evens out the weights of its neighbours.",
        soft=(0, 0.5))
    kernel_cutoff = _field(
        "Kernel cut-off", 1e-6, "Smaller overlaps count as 0, so that an index can skip them.",
        soft=(1e-9, 0.001), hard=(1e-15, 0.001), step=1e-6)
    exploration = _field("Exploration", 0.15, "The share of the agent's moves that are random.")
    concepts = _field(
        "Concepts", 4, "How many groups the particles are told in.",
        soft=(1, 8), hard=(1, 32), step=1)

    particle_types = _types.switch(
        "Memory types", "Whether facts and context are kept apart from experience.")
    experience_decay = _types(
        "Experience decays", 0.01, "The share of its weight that an experience loses in a day.",
        hard=(0, 0.999), soft=(0, 0.5), unit="a day")
    context_decay = _types(
        "Context decays", 0.5, "The share that a working particle loses in a minute.",
        hard=(0, 0.999), soft=(0, 0.99), unit="a minute")

    merging = _merging.switch("Merging", "Whether sleep, and a full budget, consolidate the field.")
    merge_method = _merging.choice(
        "Method", METHODS, "mdl",
        "How particles are grouped. Each of the next six parameters is one method's.")
    soft_temperature = _merging(
        "Soft: temperature", 0.2, "The higher, the farther a particle is drawn to its neighbours.",
        soft=(0.02, 1), hard=(0.001, 100))
    top_k = _merging(
        "Top-k: neighbours", 4, "How many neighbours each particle's own threshold lets in.",
        soft=(1, 16), hard=(1, 32), step=1)
    mdl_cost = _merging(
        "MDL: cost of a particle", 0.03, "The squared error, over the range's, that one is worth.",
        soft=(0, 0.1), hard=(0, 100), step=0.001)
    surprise_guard = _merging(
        "Surprise: guard", 8, "How strongly a particle's surprise keeps it from merging.",
        soft=(0, 60), hard=(0, 1e6), step=0.5)
    cluster_width = _merging(
        "Dirichlet: cluster width", 0.5, "A cluster's expected spread, in bandwidths.",
        soft=(0.1, 1.5), hard=(0.01, 100), step=0.05)
    inducing_share = _merging(
        "Inducing: share kept", 0.25, "How many inducing points stand in for each particle.",
        soft=(0.01, 1), hard=(0.0001, 1))
    particle_budget = _merging(
        "Budget", 1000, "Past so many experiences, the field is consolidated without waiting.",
        soft=(20, 1000), hard=(2, MOST_PARTICLES), step=10)
    faintest_weight = _merging(
        "Prune below", 0.002, "A particle of smaller weight, of either sign, is pruned.",
        soft=(0, 0.05), hard=(0, 1e6), step=0.001)
# fmt: on
