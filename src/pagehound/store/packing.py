"""Compression of what the store keeps. With a `base`, the result is a delta from those bytes."""

import zstandard

from pagehound.errors import StoreError

_LEVEL = 3


def pack(data: bytes, base: bytes | None = None) -> bytes:
    if base is None:
        return zstandard.ZstdCompressor(level=_LEVEL, write_checksum=True).compress(data)
    reach = min(max((len(base) + len(data)).bit_length(), 17), 27)
    parameters = zstandard.ZstdCompressionParameters.from_level(
        _LEVEL, window_log=reach, hash_log=min(reach - 2, 22), chain_log=min(reach - 3, 22), write_checksum=1
    )
    return zstandard.ZstdCompressor(dict_data=_dictionary(base), compression_params=parameters).compress(data)


def unpack(packed: bytes, base: bytes | None = None) -> bytes:
    try:
        return zstandard.ZstdDecompressor(dict_data=_dictionary(base) if base else None).decompress(packed)
    except zstandard.ZstdError as error:
        raise StoreError(f"a page in the store is damaged ({error}); restore the store from a backup") from None


def _dictionary(base: bytes) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(base, dict_type=zstandard.DICT_TYPE_RAWCONTENT)
