"""What javac can see of a class file when it compiles other code. Chapter 4 of the JVM specification has the format."""

import io
from dataclasses import dataclass

_PRIVATE, _BRIDGE, _SYNTHETIC = 0x2, 0x40, 0x1000
_UTF8 = 1
_WIDE = {5, 6}  # A long or a double takes two places in the pool.
_REFERENCES = {7, 8}  # A class or a string.
_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}
_UNSEEN = {b"Code", b"BootstrapMethods", b"NestMembers", b"SourceFile"}


@dataclass(frozen=True)
class ClassApi:
    """A class less its code and its private members. `declarations` are empty if no other source can name it.

    The names of its `private_fields` are kept, since such a field hides an inherited one.
    """

    declarations: list[object]
    private_fields: set[bytes]


def read(data: bytes) -> ClassApi:
    """Return the API of a class file. That of one with anything unknown in it is the whole file."""
    try:
        return _Reader(data).api()
    except (LookupError, EOFError):
        return ClassApi([data], set())


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._stream = io.BytesIO(data)
        self._pool: dict[int, tuple[int, bytes]] = {0: (0, b"")}
        self._name = b""

    def api(self) -> ClassApi:
        version = self._bytes(8)
        self._read_pool()
        flags, self._name = self._number(), self._constant()
        declarations: list[object] = [version, flags, self._name, self._constant(), self._constants()]
        private_fields = set()
        for is_field in (True, False):
            for _ in range(self._number()):
                access, name, descriptor = self._number(), self._constant(), self._constant()
                attributes = self._attributes()
                is_made_up = access & _SYNTHETIC and (is_field or not access & _BRIDGE)
                if not (access & _PRIVATE or is_made_up or name == b"<clinit>"):
                    declarations.append((access, name, descriptor, attributes))
                elif is_field and not is_made_up:
                    private_fields.add(name)
        attributes = self._attributes()
        if b"EnclosingMethod" in attributes:  # The class is local or anonymous.
            return ClassApi([], set())
        return ClassApi([*declarations, attributes], private_fields)

    def _read_pool(self) -> None:
        count, index = self._number(), 1
        while index < count:
            tag = self._number(1)
            self._pool[index] = tag, self._bytes(self._number() if tag == _UTF8 else _SIZES[tag])
            index += 2 if tag in _WIDE else 1

    def _attributes(self) -> dict[bytes, object]:
        attributes = {}
        for _ in range(self._number()):
            name, size = self._constant(), self._number(4)
            if name in _UNSEEN:
                self._bytes(size)
            elif (value := self._attribute(name)) is not None:
                attributes[name] = value
        return attributes

    def _attribute(self, name: bytes) -> object:
        """Return an attribute with the constants in place of their numbers, which any edit may shift."""
        count = self._number
        readers = {
            b"AnnotationDefault": self._value,
            b"ConstantValue": self._constant,
            b"Deprecated": lambda: True,
            b"EnclosingMethod": lambda: self._bytes(4),
            b"Exceptions": self._constants,
            b"InnerClasses": self._own_nesting,
            b"MethodParameters": lambda: [(self._constant(), count()) for _ in range(count(1))],
            b"NestHost": self._constant,
            b"PermittedSubclasses": self._constants,
            b"Record": lambda: [(self._constant(), self._constant(), self._attributes()) for _ in range(count())],
            b"RuntimeInvisibleAnnotations": self._annotations,
            b"RuntimeInvisibleParameterAnnotations": lambda: [self._annotations() for _ in range(count(1))],
            b"RuntimeVisibleAnnotations": self._annotations,
            b"RuntimeVisibleParameterAnnotations": lambda: [self._annotations() for _ in range(count(1))],
            b"Signature": self._constant,
        }
        return readers[name]()

    def _own_nesting(self) -> object:
        """Return the class's own row of InnerClasses, if it has one. The others name what its code happens to use."""
        rows = [(self._constant(), self._constant(), self._constant(), self._number()) for _ in range(self._number())]
        return next((row for row in rows if row[0] == self._name), None)

    def _annotations(self) -> list[object]:
        return [self._annotation() for _ in range(self._number())]

    def _annotation(self) -> object:
        return self._constant(), [(self._constant(), self._value()) for _ in range(self._number())]

    def _value(self) -> object:
        match tag := self._bytes(1):
            case b"@":
                return self._annotation()
            case b"[":
                return [self._value() for _ in range(self._number())]
            case b"e":
                return tag, self._constant(), self._constant()
            case _:
                return tag, self._constant()

    def _constants(self) -> list[bytes]:
        return [self._constant() for _ in range(self._number())]

    def _constant(self) -> bytes:
        tag, data = self._pool[self._number()]
        return self._pool[int.from_bytes(data)][1] if tag in _REFERENCES else data

    def _number(self, size: int = 2) -> int:
        return int.from_bytes(self._bytes(size))

    def _bytes(self, size: int) -> bytes:
        if len(data := self._stream.read(size)) < size:
            raise EOFError
        return data
