"""`python -m benchmarks [NAME...]` runs the named benchmarks, or all, each in its own process."""

import compileall
import os
import subprocess
import sys
from pathlib import Path

# As installing does. Where Python may not write bytecode, each command would compile its source.
for checkout in filter(None, (Path(__file__).parents[1], os.environ.get("BESIDE"))):
    for package in ("icu_patterns", "mining", "evaluation"):
        compileall.compile_dir(Path(checkout, package), quiet=1)

modules = sorted(Path(__file__).parent.glob("[a-z]*.py"))
failed = []
for name in sys.argv[1:] or [path.stem for path in modules if "\ndef run(" in path.read_text()]:
    print(f"\n## {name}", flush=True)
    if subprocess.call([sys.executable, "-c", f"from benchmarks.{name} import run; run()"]):
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
