types:
  - match: Image<*>
    data: pixels
    shape: [height, width]
  - match: Blob
    data: ptr
    shape: {array: dims, count: rank}
    dtype: {member: kind, values: {0: float32, 1: int8}}
  - match: engine::View
    data: storage->bytes
    shape: sizes
    strides: steps
    offset: skip
    dtype: {member: kind, values: {Real: float32, Short: int16}}
    device: {member: storage.place, values: {kHost: cpu, kGpu: cuda}, index: storage.ordinal}
  - match: engine::Tile<*>
    data: cells
    shape: [$2, $3]
    order: column
  - match: pitched_t
    data: base
    shape: [rows, columns]
    byte_strides: [pitch, 4]
  - match: Rows
    data: {begin: all.first, end: all.last}
    shape: [(last - first) / width, width]
    offset: first - all.first
  - match: Ranged<*>
    data: {begin: values.first, end: values.last}
    shape:
      one_of: [{begin: sizes.first, end: sizes.last}, sizes]
  - match: Sided
    data: Slot<1, *>::held
    shape: [Tall::length, sides::Wide::length]
    strides: ["-Slot<0, *>::held", 1]
  - match: Cached
    data: cells
    shape: "rank > 0 ? sizes[rank - 1] : 1"
    valid: {if: is_computed, else: its shape has not been computed}
  - match: Stream
    data: cells
    shape: []
    valid: state == State::Open && cells
  - match: Grid<{number}, *>
    data: cells
    shape: {arguments: $, from: 2, dynamic: unknown}
    device: {by: address}
  - match: Tagged<*>
    data: cells
    shape: [$2]
