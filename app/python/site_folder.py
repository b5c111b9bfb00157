"""site_folder.py PREFIX: prints where Python packages belong, relative to that prefix."""

import site
import sys
import sysconfig
from pathlib import Path

prefix = Path(sys.argv[1]).absolute()
searched = [Path(folder) for folder in site.getsitepackages()]
usual = Path(sysconfig.get_path("purelib", "posix_prefix", {"base": str(prefix)}))
print(next((one for one in searched if one.parents[2] == prefix), usual).relative_to(prefix))
