#!/usr/bin/env bash
# Sets up what a simulation needs, and runs the demo.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

set_up .
softcrawl demo "$@"
echo "To go on: source .venv/bin/activate && softcrawl --help"
