from icu_patterns.features.registry import parts

parts("settings")  # so that tests may name any feature's section

collect_ignore = ["installed.py"]
