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
