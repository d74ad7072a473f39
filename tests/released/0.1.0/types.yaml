# Every key and spelling of format 1. types.cpp has the types.
types:
  - match: Image<*>
    data: pixels
    shape: [height, width]
  - match: [Older, "New?r"]
    data: values|buffer
    shape: length
  - match: struct Inlin[e]
    data: cells
    shape:
      - 2
      - 0x3
    order: row
  - match: const Tile< * >
    data: cells
    shape: [$2, $T3]
    order: column
  - {match: Spanned, data: cells, shape: sizes, device: cpu}
  - {match: Owned, data: cells, shape: {array: sizes}, device: Host}
  - {match: Shared, data: cell, shape: []}
  - {match: Handle, data: address, shape: ["sizes[0]", "sizes[1]"], dtype: "at::kHalf"}
  - match: Counted
    data: data
    shape: {array: sizes, count: rank}
    strides: {array: steps, count: rank}
    dtype: {member: code, values: {0: torch.float32, 0x10: i8}}
  - match: Pitched
    data: base
    shape: [rows, columns]
    byte_strides: [pitch, 4]
    byte_offset: skip
  - {match: Bytewise, data: base, shape: sizes, byte_strides: steps, dtype: int16}
  - match: Ordered
    data: data
    shape: [2, 2]
    order: {member: is_fortran, values: {false: row, true: column}}
  - {match: Erased<*>, data: data, shape: 2, strides: [-1], offset: 3, dtype: $1}
  - {match: Traited<*>, data: data, shape: [$1.$2, $1.$3], dtype: $1.$1}
  - {match: Overridden, data: data, shape: [1]}
  - {match: Overridden, data: data, shape: &pair [2]}
  - {match: Aliased, data: data, shape: *pair}
  - {match: Hidden, data: data, shape: [1]}
  - {match: unnamed_t, data: data, shape: [3]}
  - match: engine::View
    data: storage->planes[1]
    shape: sizes
    strides: steps
    offset: skip
    dtype:
      member: kind
      values:
        Real: float32
        engine::Kind::Small: int8
    device: {member: storage.place, values: {kHost: cpu, kGpu: cuda}, index: storage->ordinal}
  - match: "::engine::Remote"
    data: data
    shape: [2]
    device: xpu
  - match: engine::Tagged<*>
    data: data
    shape: [2]
    dtype: {member: $1, values: {Real: float32, Small: int8}}
disable: [Eigen, cv::Mat]
---
types: {match: Late, data: data, shape: [3]}
disable: Hidden
