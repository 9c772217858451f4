"""Compression of what the store keeps. With a `base`, the result is a delta from those bytes."""

from compression import zstd

from pagehound.errors import StoreError

_Option = zstd.CompressionParameter
_SHORTEST_BASE = 8


def pack(data: bytes, base: bytes | None = None, level: int = 3) -> bytes:
    options: dict[int, int] = {_Option.compression_level: level, _Option.checksum_flag: 1}
    if base:
        reach = min(max((len(base) + len(data)).bit_length(), 17), 27)
        options |= {_Option.window_log: reach, _Option.enable_long_distance_matching: int(reach > 20)}
    return zstd.compress(data, options=options, zstd_dict=_prefix(base))


def unpack(packed: bytes, base: bytes | None = None) -> bytes:
    try:
        return zstd.decompress(packed, zstd_dict=_prefix(base))
    except zstd.ZstdError as error:
        raise StoreError(f"a page in the store is damaged ({error}); restore the store from a backup") from None


def _prefix(base: bytes | None) -> tuple[zstd.ZstdDict, int] | None:
    return zstd.ZstdDict(base.ljust(_SHORTEST_BASE), is_raw=True).as_prefix if base else None
