#!/usr/bin/env bash
# Sets up the toolchains, then runs every check and test. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

export SKBUILD_CMAKE_DEFINE=SOFTCRAWL_WERROR=ON
set_up '.[dev]' gcc-avr avr-libc arduino-core-avr avrdude libsimavr-dev \
  gcc-arm-none-eabi arduino-builder chromium

ruff check .
ruff format --check .
mypy
lint-imports
find firmware proofs sim_backend \( -name '*.h' -o -name '*.cpp' -o -name '*.ino' \) \
  -exec clang-format --dry-run --Werror {} +
python scripts/generate.py --check
pytest --numprocesses 2 --dist worksteal "$@"
