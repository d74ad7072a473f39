# The views that have no TensorImpl behind them. Each file in this folder is built in, as the library
# that it is named after.
types:
  - match: ["c10::HeaderOnlyArrayRef<{number}>", "torch::aot_inductor::MiniArrayRef<{number}>"]
    data: Data
    shape: [Length]
  - match: torch::aot_inductor::ArrayRefTensor<{number}>
    data: arrayRef_.Data
    shape: {array: sizes_.Data, count: sizes_.Length}
    strides: {array: strides_.Data, count: strides_.Length}
    device: {member: device_type_, values: {0: cpu, 1: cuda, 12: xpu, 13: mps}, index: device_idx_}
