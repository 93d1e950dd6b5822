"""The width of a vector, which sets the layout of packed windows throughout a process."""

_fixed: list[int] = []


def vector_lanes(wanted: int | None = None) -> int:
    """The first call decides: `wanted`, or else what suits the processor. Any width runs on any."""
    if not _fixed:
        import numba
        from numba.core import codegen

        features = getattr(numba.config, "CPU_FEATURES", None)
        if features is None:
            features = codegen.get_host_cpu_features()
        _fixed.append(wanted or (16 if "+avx512f" in features else 8))
    return _fixed[0]
