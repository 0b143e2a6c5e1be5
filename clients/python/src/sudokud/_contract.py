"""The contract, from the descriptors that the build compiles.

It has a pool of its own, so a program may also import stubs that it generated from any release.
"""

from importlib.resources import files
from typing import Any

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

_COMPILED = files(__package__).joinpath("contract.binpb").read_bytes()


def _load(*undecoded: str) -> Any:
    """The contract, in which each list of the `undecoded` messages stays as its bytes."""
    [file] = FileDescriptorSet.FromString(_COMPILED).file
    for message in file.message_type:
        for field in message.field:
            if message.name in undecoded and field.label == FieldDescriptorProto.LABEL_REPEATED:
                field.type = FieldDescriptorProto.TYPE_BYTES
                field.ClearField("type_name")
    pool = DescriptorPool()
    pool.Add(file)
    return pool.FindFileByName(file.name)


CONTRACT = _load()
SERVICE = CONTRACT.services_by_name["SudokuService"]

UNARY_METHODS = {
    method.input_type.full_name: method.name
    for method in SERVICE.methods
    if not (method.client_streaming or method.server_streaming)
}
"""By the name of the request that each takes."""

# NumPy reads a packed column from its bytes without a Python object for each entry.
_COLUMNAR = _load("PackedResults", "PackedValidations")


def response_of(method: str) -> Any:
    """The class of a method's responses."""
    return GetMessageClass(SERVICE.methods_by_name[method].output_type)


def columnar_response(method: str) -> Any:
    """The class of a method's responses, with their columns left as lists of bytes."""
    name = SERVICE.methods_by_name[method].output_type.name
    return GetMessageClass(_COLUMNAR.message_types_by_name[name])
