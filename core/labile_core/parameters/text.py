"""The parameters of text memories. Each system's group begins with its switch."""

import param

from labile_core.parameters.types import Group

_text = Group("Text: encoding")
_updating = Group("Text: reconsolidation")
_cortex = Group("Text: cortex")
_synapse = Group("Text: synapse")
_decay = Group("Text: decay")
_spacing = Group("Text: spacing")
_dopamine = Group("Text: dopamine")
_amygdala = Group("Text: amygdala")
_graph = Group("Text: graphs")
_stdp = Group("Text: STDP")
_habituation = Group("Text: habituation")
_inhibition = Group("Text: inhibition")
_interference = Group("Text: interference")
_prospective = Group("Text: prospective")
_metamemory = Group("Text: metamemory")
_hippocampus = Group("Text: hippocampus")
_daemon = Group("Text: reflect daemon")

MOST_LINKS = 20
_CAPACITY = (1, 1_000_000)


# fmt: off
class TextParameters(param.Parameterized):
    """docs/reference/text-model.md shows where each enters."""

    encoder = _text.choice(
        "Encoder", ["words", "minilm"], "words",
        "What turns a sentence into a vector. `minilm` needs the extra `sentences`.")
    first_strength = _text(
        "First strength", 0.6, "The strength of a sentence heard once, with full confidence.",
        hard=(0.01, 1), soft=(0.1, 1))
    least_similarity = _text(
        "Least similarity", 0.2, "A memory less like the query than this is no match.")
    recall_focus = _text(
        "Focus", 0.85, "Results with this share of the best score are recalled, not only listed.")

    text_reconsolidation = _updating.switch(
        "Reconsolidation", "Whether an open memory takes in what contradicts or extends it.")
    blend_rate = _updating(
        "Blend rate", 1, "Scales the share of a memory that a contradiction takes over.")

    cortex = _cortex.switch("Cortex", "Whether there are four tiers, or one without a limit.")
    working_capacity = _cortex(
        "Working holds", 7, "How many new memories are kept in mind.",
        soft=(1, 20), hard=(1, 100), step=1)
    working_min = _cortex(
        "Kept in mind for", 30, "How long an unused memory stays in the working tier.",
        soft=(1, 120), hard=(0.01, 14_400), step=1, unit="min")
    episodic_capacity = _cortex(
        "Episodic holds", 10_000, "Past this many, the least valuable episode is evicted.",
        soft=(5, 10_000), hard=_CAPACITY, step=1)
    semantic_capacity = _cortex(
        "Semantic holds", 2000, "Past this many, the least valuable generality is evicted.",
        soft=(1, 2000), hard=_CAPACITY, step=1)
    procedural_capacity = _cortex(
        "Procedural holds", 200, "Past this many, the longest unused becomes semantic.",
        soft=(1, 200), hard=_CAPACITY, step=1)
    semantic_stability = _cortex(
        "Semantic stability", 4, "How many times more slowly a semantic memory decays.",
        soft=(1, 10), hard=(1, 1000), step=0.5, unit="×")
    habit_recalls = _cortex(
        "A habit takes", 12, "The spaced recalls after which a memory is procedural.",
        soft=(2, 40), hard=(1, 1e6), step=1, unit="recalls")

    synapse = _synapse.switch("Synapse", "Whether tags narrow a recall.")
    tag_hashes = _synapse(
        "Bits for a tag", 3, "How many of the Bloom filter's 64 bits a tag sets.",
        soft=(1, 8), step=1)

    text_decay = _decay.switch("Decay", "Whether text memories fade, along the curve `decay`.")
    text_exponent = _decay(
        "Exponent", 0.4, "The power law's exponent for text. Its time scale is a day.", hard=(0, 5))
    trace_weight = _decay(
        "Weight in the score", 0.3, "How much of its score a wholly faded memory loses.")

    text_spacing = _spacing.switch("Spacing", "Whether spaced recalls strengthen a text memory.")
    practice_gain = _spacing(
        "Practice", 0.5, "The share of the way to full strength that a spaced recall goes.")

    dopamine = _dopamine.switch("Dopamine", "Whether surprise decides importance.")
    surprise_share = _dopamine(
        "Share of surprise", 0.6, "Its share in importance. The rest is novelty in time.")
    flashbulb_z = _dopamine(
        "Flashbulb above", 3, "The surprise, in standard deviations, that makes a flashbulb.",
        soft=(1, 6), hard=(0, 1000), step=0.1)
    warm_up = _dopamine(
        "Warm-up", 20, "How many sentences it takes before any can surprise.",
        soft=(2, 50), hard=(2, 1e6), step=1)
    importance_weight = _dopamine(
        "Weight in the score", 0.15, "How much of its score a wholly unimportant memory loses.")

    amygdala = _amygdala.switch("Amygdala", "Whether valence filters recall and slows decay.")
    arousal_stability = _amygdala(
        "Stability from arousal", 2, "The stability that the strongest feeling adds.",
        soft=(0, 5), hard=(0, 100), step=0.1)

    graph = _graph.switch("Graphs", "Whether recall spreads over Hebbian, entity and time links.")
    link_rate = _graph(
        "Hebbian rate", 0.3, "The share of the way to 1 that a link goes, each time it is used.")
    degree_cap = _graph(
        "Degree cap", MOST_LINKS, "The most links of one kind that a memory keeps.",
        soft=(1, MOST_LINKS), step=1)
    episode_min = _graph(
        "An episode spans", 10, "Sentences this close in time are linked.",
        soft=(1, 120), hard=(0, 14_400), step=1, unit="min")
    link_spread = _graph(
        "Spread per link", 0.5, "The share of a score that crosses a link of full weight.")

    text_stdp = _stdp.switch("STDP", "Whether the order of recalls makes directed links.")
    order_gain = _stdp("Potentiation", 0.1, "The largest gain of the link from earlier to later.")
    order_loss = _stdp("Depression", 0.05, "The largest loss of the link from later to earlier.")
    order_s = _stdp(
        "Time constant", 30, "Seconds stand in for a synapse's milliseconds: it is an analogy.",
        soft=(1, 120), hard=(0.001, 3600), step=1, unit="s")

    habituation = _habituation.switch("Habituation", "Whether a repeated result loses score.")
    habituation_rate = _habituation(
        "Steepness", 0.18, "How fast the penalty grows with each recall.", hard=(0, 10))
    recovery_min = _habituation(
        "Half recovers in", 20, "The pause after which half of those recalls still count.",
        soft=(1, 240), hard=(0.01, 1e6), step=1, unit="min")

    inhibition = _inhibition.switch("Inhibition", "Whether `suppress` hides a memory.")
    suppression_s = _inhibition(
        "Suppressed for", 300, "How long it does, unless the step says.",
        soft=(10, 3600), hard=(1, 1e9), step=10, unit="s")

    text_interference = _interference.switch(
        "Interference", "Whether rivals weaken each other, and repeats are merged.")
    retroactive = _interference(
        "Retroactive", 0.35, "What an old memory loses to a new rival of full strength.")
    proactive = _interference(
        "Proactive", 0.3, "What a new memory loses to an old rival of full strength.",
        hard=(0, 0.99), soft=(0, 0.99))
    rivalry = _interference(
        "Rivalry", 0.5, "How far behind the strongest of some rivals the others rank.")
    duplicate_from = _interference(
        "Duplicate from", 0.9, "From this similarity, a sentence that adds nothing is a repeat.")

    prospective = _prospective.switch("Prospective", "Whether intentions come to mind when due.")
    cue_share = _prospective(
        "Share of the cue", 1, "How many of its cue's words must come up for an intention.",
        hard=(0.01, 1), soft=(0.1, 1))

    metamemory = _metamemory.switch("Metamemory", "Whether a recall judges its own answer.")
    stale_d = _metamemory(
        "Stale after", 30, "So long unconfirmed, a memory is stale, and half as good a rival.",
        soft=(1, 365), hard=(0.01, 36_500), step=1, unit="d")

    hippocampus = _hippocampus.switch("Hippocampus", "Whether sleep works on text memories.")
    replay_worth = _hippocampus(
        "A replay is worth", 0.25, "The spaced recalls that one replay stands for.",
        hard=(0, 100), unit="recalls")
    cluster_size = _hippocampus(
        "Promote clusters of", 5, "How many like episodes make a semantic memory.",
        soft=(2, 12), hard=(2, 30), step=1)
    cluster_similarity = _hippocampus(
        "Alike from", 0.55, "The similarity at which two episodes count as alike.")
    compact_above = _hippocampus(
        "Compact above", 0.3, "The share of deleted rows at which the store is compacted.")

    daemon = _daemon.switch("Reflect daemon", "Whether that work is paced by the load.")
    slice_min = _daemon(
        "A slice every", 5, "The time from one slice of work to the next.",
        soft=(1, 30), hard=(0.5, 1440), step=0.5, unit="min")
    slice_size = _daemon(
        "Memories in a slice", 4, "How many it takes on when there is no load.",
        soft=(1, 32), hard=(1, 256), step=1)
    idle_min = _daemon(
        "Idle after", 30, "The quiet after which it may work by day.",
        soft=(1, 240), hard=(0.5, 1e6), step=1, unit="min")
    backlog = _daemon(
        "Backlog from", 40, "The depth of its queue from which it does.",
        soft=(1, 256), hard=(1, 1e6), step=1)
    load_limit = _daemon(
        "Breaker trips at", 20, "The load that stops it: about the requests of five minutes.",
        soft=(2, 100), hard=(2, 1e9), step=1)
    cooldown_min = _daemon(
        "Breaker stays open", 30, "How long it then rests.",
        soft=(1, 120), hard=(0.5, 1e5), step=1, unit="min")
# fmt: on
