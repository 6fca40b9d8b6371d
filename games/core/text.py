"""Reading a text file, however an editor or a shell saved it."""

import codecs


def unicode_encoding(data: bytes) -> str:
    """The Unicode encoding that a byte-order mark, or the place of the zero bytes, points to."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    head = data[:400]
    even_zeros, odd_zeros = head[0::2].count(0), head[1::2].count(0)
    if max(even_zeros, odd_zeros) > len(head) // 4:
        return "utf-16-be" if even_zeros > odd_zeros else "utf-16-le"
    return "utf-8-sig"


def decode_text(data: bytes) -> str:
    """UTF-8, -16 or -32, else Windows-1252. Raises UnicodeDecodeError if it is none of them."""
    encoding = unicode_encoding(data)
    try:
        return data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError:
        if encoding != "utf-8-sig":
            raise
        return data.decode("cp1252")
