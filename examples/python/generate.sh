#!/bin/sh
# Writes the typed stubs of sudoku.v1 into a folder, by default this one.
set -eu
here=$(dirname "$0")
out=${1:-$here}
python=${SUDOKUD_PYTHON:-python3}

# protoc looks for the plugins of mypy-protobuf on the PATH.
PATH=$("$python" -c 'import sysconfig; print(sysconfig.get_path("scripts"))'):$PATH
exec "$python" -m grpc_tools.protoc --proto_path="$here/../../proto" \
    --python_out="$out" --grpc_python_out="$out" \
    --mypy_out="quiet:$out" --mypy_grpc_out="quiet:$out" \
    sudoku/v1/sudoku.proto
