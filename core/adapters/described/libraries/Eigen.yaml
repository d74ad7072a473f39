# Options is 1 for RowMajor, plus 2 for DontAlign.
types:
  - match: Eigen::Tensor<*>
    data: m_storage.m_data
    shape: {array: m_storage.m_dimensions.values|m_storage.m_dimensions._M_elems, count: $2}
    order: {member: $3, values: &orders {0: column, 1: row, 2: column, 3: row}}
  - match: Eigen::TensorMap<Eigen::Tensor<*>*>
    data: m_data
    shape: {array: m_dimensions.values|m_dimensions._M_elems, count: $1.$2}
    order: {member: $1.$3, values: *orders}
  - match: Eigen::TensorFixedSize<{number},*>
    data: m_storage.m_data
    shape: {arguments: $2}
    order: {member: $3, values: *orders}

  # The coefficients, as they are stored: x, y, z, w.
  - match: Eigen::Quaternion<{number},*>
    data: m_coeffs.m_storage.m_data.array
    shape: [4]
  - match: Eigen::Map<Eigen::Quaternion<{number},*>
    data: m_coeffs.m_data
    shape: [4]

  # What matrix() gives. Its last row is left out if the mode is AffineCompact, which is 18.
  - match: Eigen::Transform<{number},*>
    data: m_matrix.m_storage.m_data.array
    shape: ["$3 == 18 ? $2 : $2 + 1", $2 + 1]
    order: {member: $4, values: *orders}
