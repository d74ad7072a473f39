# std::mdspan and cuda::std::mdspan. Another layout or accessor would compute, so those are left to
# the debugger. Each path has an alternative for libstdc++, libc++, CCCL 3 and CCCL 2.
types:
  - match:
      - std::mdspan<{number},*,std::layout_right,std::default_accessor<*>>
      - std::mdspan<{number},*,std::layout_right,std::aligned_accessor<*>>
      - std::__1::mdspan<{number},*,std::__1::layout_right,std::__1::default_accessor<*>>
      - std::__1::mdspan<{number},*,std::__1::layout_right,std::__1::aligned_accessor<*>>
      - cuda::std::__?::mdspan<{number},*,cuda::std::__?::layout_right,cuda::std::__?::default_accessor<*>>
      - cuda::std::__?::mdspan<{number},*,cuda::std::__?::layout_right,cuda::std::__?::aligned_accessor<*>>
      - cuda::__?::host_mdspan<{number},*,cuda::std::__?::layout_right,cuda::std::__?::default_accessor<*>>
      - cuda::__?::device_mdspan<{number},*,cuda::std::__?::layout_right,cuda::std::__?::default_accessor<*>>
    data: &data _M_handle | __ptr_ | __mdspan_ebco_impl<0,*>::__elem_ | __members.__t_val
    shape: &shape
      arguments: $2
      from: 2
      # These two layouts keep nothing but the dynamic extents.
      dynamic: _M_mapping | __map_ | __mdspan_ebco_impl<1,*>::__elem_ | __members.__u_val.__t_val
    device: &device {by: address}

  - match:
      - std::mdspan<{number},*,std::layout_left,std::default_accessor<*>>
      - std::mdspan<{number},*,std::layout_left,std::aligned_accessor<*>>
      - std::__1::mdspan<{number},*,std::__1::layout_left,std::__1::default_accessor<*>>
      - std::__1::mdspan<{number},*,std::__1::layout_left,std::__1::aligned_accessor<*>>
      - cuda::std::__?::mdspan<{number},*,cuda::std::__?::layout_left,cuda::std::__?::default_accessor<*>>
      - cuda::std::__?::mdspan<{number},*,cuda::std::__?::layout_left,cuda::std::__?::aligned_accessor<*>>
      - cuda::__?::host_mdspan<{number},*,cuda::std::__?::layout_left,cuda::std::__?::default_accessor<*>>
      - cuda::__?::device_mdspan<{number},*,cuda::std::__?::layout_left,cuda::std::__?::default_accessor<*>>
    data: *data
    shape: *shape
    order: column
    device: *device

  - match:
      - std::mdspan<{number},*,std::layout_stride,std::default_accessor<*>>
      - std::mdspan<{number},*,std::layout_stride,std::aligned_accessor<*>>
      - std::__1::mdspan<{number},*,std::__1::layout_stride,std::__1::default_accessor<*>>
      - std::__1::mdspan<{number},*,std::__1::layout_stride,std::__1::aligned_accessor<*>>
      - cuda::std::__?::mdspan<{number},*,cuda::std::__?::layout_stride,cuda::std::__?::default_accessor<*>>
      - cuda::std::__?::mdspan<{number},*,cuda::std::__?::layout_stride,cuda::std::__?::aligned_accessor<*>>
      - cuda::__?::host_mdspan<{number},*,cuda::std::__?::layout_stride,cuda::std::__?::default_accessor<*>>
      - cuda::__?::device_mdspan<{number},*,cuda::std::__?::layout_stride,cuda::std::__?::default_accessor<*>>
    data: *data
    shape:
      arguments: $2
      from: 2
      dynamic: >-
        _M_mapping._M_extents |
        __map_.__extents_ |
        __mdspan_ebco_impl<1,*>::__elem_.__mdspan_ebco_impl<0,*>::__elem_ |
        __members.__u_val.__t_val.__members.__t_val
    strides: >-
      _M_mapping._M_strides |
      __map_.__strides_.__vals_ |
      __mdspan_ebco_impl<1,*>::__elem_.__mdspan_ebco_impl<1,*>::__elem_.__vals_ |
      __members.__u_val.__t_val.__members.__u_val.__elems_
    device: *device
