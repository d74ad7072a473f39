# xtensor's containers, its adaptors, and the views that keep their own strides. Its other views are
# read in adapters/xtensor.c.
types:
  - match:
      - xt::xarray_container<*<{number}[,>]*
      - xt::xtensor_container<*<{number}[,>]*
      - xt::xarray_adaptor<*<{number}[,>*]*
      - xt::xtensor_adaptor<*<{number}[,>*]*
    data: &data
      one_of:
        - {begin: m_storage.p_begin, end: m_storage.p_end} # uvector
        - {begin: m_storage.m_begin, end: m_storage.m_end} # svector
        - m_storage.m_storage.p_data | m_storage.m_storage.m_data | m_storage.p_data | m_storage._M_elems | m_storage
    shape: &shape
      one_of: [{begin: m_shape.m_begin, end: m_shape.m_end}, m_shape]
    strides: &strides
      one_of: [{begin: m_strides.m_begin, end: m_strides.m_end}, m_strides]

  - match:
      - xt::xfixed_container<{number},*
      - xt::xfixed_adaptor<*<{number}[,>*]*
    data: *data
    shape: {arguments: $2}
    order: {member: $3, values: {1: row, 2: column}}

  - match: xt::xstrided_view<xt::*<{number}[,>*]*,xt::detail::inner_storage_getter<*
    data: *data
    shape: *shape
    strides: *strides
    offset: m_offset
