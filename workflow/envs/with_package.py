"""Run a rule's script in its conda environment, which has the libraries but not the eigenreport package."""

import runpy
import sys

if __name__ == "__main__":
    _, package_home, *sys.argv = sys.argv
    sys.path.append(package_home)  # last, so that the environment's libraries win over any beside the package
    runpy.run_path(sys.argv[0], run_name="__main__")
