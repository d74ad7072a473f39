# xtensor's containers, its adaptors, and the views that keep their own strides. Its other views are
# read in adapters/xtensor.c.
types:
  - match:
      - xt::xarray_container<xt::uvector<{number},*
      - xt::xarray_container<std::vector<{number},*
      - xt::xtensor_container<xt::uvector<{number},*
      - xt::xtensor_container<std::vector<{number},*
      - xt::xarray_adaptor<xt::uvector<{number},*
      - xt::xarray_adaptor<std::vector<{number},*
      - xt::xarray_adaptor<std::array<{number},*
      - xt::xarray_adaptor<xt::xbuffer_adaptor<{number}[*]*
      - xt::xtensor_adaptor<xt::uvector<{number},*
      - xt::xtensor_adaptor<std::vector<{number},*
      - xt::xtensor_adaptor<std::array<{number},*
      - xt::xtensor_adaptor<xt::xbuffer_adaptor<{number}[*]*
      - xt::xtensor_view<xt::xiterator_adaptor<{number}[*]* # flatten(), in the order of storage
    data: &data
      one_of:
        - {begin: m_storage.p_begin, end: m_storage.p_end} # uvector
        - m_storage.p_data # a buffer that is borrowed
        - m_storage.m_data.m_wrappee # one that is owned
        - m_storage.m_it
        - m_storage._M_elems | m_storage
    shape: &shape
      one_of: [{begin: m_shape.m_begin, end: m_shape.m_end}, m_shape]
    strides: &strides
      one_of: [{begin: m_strides.m_begin, end: m_strides.m_end}, m_strides]

  # These own a buffer, and refer to the caller's pointer to it.
  - match:
      - xt::xarray_adaptor<xt::xbuffer_adaptor<{number}[*]&,xt::acquire_ownership,*
      - xt::xtensor_adaptor<xt::xbuffer_adaptor<{number}[*]&,xt::acquire_ownership,*
    data: m_storage.m_data.m_wrappee[0]
    shape: *shape
    strides: *strides

  - match:
      - xt::xfixed_container<{number},*
      - xt::xfixed_adaptor<xt::xbuffer_adaptor<{number}[*]*
    data: *data
    shape: {arguments: $2}
    order: {member: $3, values: {1: row, 2: column}}

  # The getter must be the view's own last argument, and not just a part of what it views. `[&>]>>`
  # sees to that: an inner_storage_getter's arguments end with a type, and a
  # flat_adaptor_getter's with a layout.
  - match:
      - xt::xstrided_view<xt::*<xt::uvector<{number},*,xt::detail::inner_storage_getter<*[&>]>>
      - xt::xstrided_view<xt::*<std::vector<{number},*,xt::detail::inner_storage_getter<*[&>]>>
      - xt::xstrided_view<xt::*<std::array<{number},*,xt::detail::inner_storage_getter<*[&>]>>
      - xt::xstrided_view<xt::*<xt::xbuffer_adaptor<{number}[*]*,xt::detail::inner_storage_getter<*[&>]>>
      - xt::xstrided_view<xt::*<xt::xiterator_adaptor<{number}[*]*,xt::detail::inner_storage_getter<*[&>]>>
      - xt::xstrided_view<xt::xfixed_container<{number},*,xt::detail::inner_storage_getter<*[&>]>>
    data: *data
    shape: *shape
    strides: *strides
    offset: m_offset
