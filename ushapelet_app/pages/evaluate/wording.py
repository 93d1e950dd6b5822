"""What each study does, in the user's terms."""

TERMS = (
    "A kernel is a short waveform that recurs in your data, and an event is one occurrence of it. "
    "Sparse coding, clustering and NMF are the three methods of learning kernels."
)
# What it does, and the sample that suits it.
ABOUT = {
    "advice": (
        "Each method learns kernels of several lengths and numbers, which are scored on data that "
        "they have not seen. You get a recommendation, with its reasons.",
        "Trace",
    ),
    "reconstruction": (
        "Each method's kernels rebuild data that they have not seen, from more and more events. "
        "Random kernels show what learning adds.",
        "Speech",
    ),
    "noise": (
        "Noise is added to data that the kernels have not seen, and they take it out again. A "
        "plain filter shows what they add. You can see, hear and save the result.",
        "Speech",
    ),
    "prediction": (
        "Kernels from the earlier part of the data forecast the later part. They are set beside "
        "repeating the last value, and beside a linear autoregression.",
        "Power demand",
    ),
    "classification": (
        "Series that the kernels have not seen take the label of the most similar series, judged "
        "by the kernels' features or by the raw data.",
        "Trace",
    ),
    "auditory": (
        "Each kernel of your sound is matched with a model of the ear's filters. Labels name the "
        "kinds of sound, and kernels of white noise are the baseline.",
        "Speech",
    ),
    "hearing": (
        "A speaker's kernels are read like nerve fibres: their tuning, and how far it lies from "
        "that of reference speech. Labels name the speakers. These are research measures, not a "
        "diagnosis.",
        "Speech",
    ),
    "subjects": (
        "Open a folder of recordings with a subfolder for each speaker, and choose a table with a "
        "row for each: an audiogram (columns such as “500 Hz”) or PTA, a speech score, and the "
        "age of onset. These are research measures, not a diagnosis.",
        "",
    ),
    "structure": (
        "Eight measures of the data, from trend and seasonality to bandwidth, beside those of "
        "white noise.",
        "Power demand",
    ),
}
