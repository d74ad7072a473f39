/* Quantized tensors: dense integers, with a scale and a zero point for all or for each channel. */
#include "adapters/torch/storage.h"

static void add_scheme(const struct torch_impl *impl, const char *scheme) {
  struct target *target = impl->target;
  tensor_add_suffix(target, impl->tensor,
                    arena_format(&target->arena, "quantization_scheme=torch.%s", scheme));
  tensor_add_text_fact(target, impl->tensor, "quantization_scheme", scheme);
}

static void read_per_tensor(const struct torch_impl *impl, uint64_t quantizer,
                            struct quantization *quantization) {
  struct target *target = impl->target;
  struct arena *arena = &target->arena;
  union number scale;
  memory_read(target, torch_address(target, quantizer, F_PER_TENSOR_SCALE), &scale.real,
              sizeof scale.real);
  int64_t zero_point = (int64_t)torch_read(target, quantizer, F_PER_TENSOR_ZERO_POINT);
  quantization->scale = (float)scale.real; /* this scheme's kernels work in float32 */
  quantization->zero_point = (double)zero_point;
  add_scheme(impl, "per_tensor_affine");
  tensor_add_suffix(target, impl->tensor,
                    arena_format(arena, "scale=%s", number_text(arena, NUMBER_REAL, scale)));
  tensor_add_suffix(target, impl->tensor, arena_format(arena, "zero_point=%" PRId64, zero_point));
  for (struct suffix *suffix = impl->tensor->suffixes; suffix; suffix = suffix->next)
    suffix->holds_for_slices = true;
}

/* Whether `table` has one plain number for each channel of `tensor` along `axis`. */
static bool matches_axis(const struct tensor *table, const struct tensor *tensor, uint64_t axis) {
  return axis < (uint64_t)tensor->rank && table->rank == 1 &&
         table->sizes[0] == tensor->sizes[axis] && !table->quantization &&
         table->shape_only == tensor->shape_only;
}

static void read_per_channel(const struct torch_impl *impl, uint64_t quantizer, const char *scheme,
                             struct quantization *quantization) {
  struct target *target = impl->target;
  struct tensor *tensor = impl->tensor;
  struct torch_impl holder = *impl; /* the tables are the quantizer's fields, not the tensor's */
  holder.address = quantizer;
  const struct tensor *scales = torch_dense_child(&holder, F_PER_CHANNEL_SCALES);
  const struct tensor *zero_points = torch_dense_child(&holder, F_PER_CHANNEL_ZERO_POINTS);
  uint64_t axis = torch_read(target, quantizer, F_PER_CHANNEL_AXIS);
  if (!matches_axis(scales, tensor, axis) || !matches_axis(zero_points, tensor, axis)) {
    torch_invalid(target, "its scales and zero points do not match its axis %" PRId64,
                  (int64_t)axis);
    return;
  }
  quantization->scales = scales;
  quantization->zero_points = zero_points;
  quantization->channel.direct.strides[axis] = 1;
  add_scheme(impl, scheme);
  tensor_add_suffix(target, tensor, "scale=")->tensor = scales;
  tensor_add_suffix(target, tensor, "zero_point=")->tensor = zero_points;
  tensor_add_suffix(target, tensor, arena_format(&target->arena, "axis=%" PRIu64, axis));
}

void torch_read_quantized(struct torch_impl *impl) {
  struct target *target = impl->target;
  struct tensor *tensor = impl->tensor;
  torch_read_strided(impl, "Quantized");
  if (!tensor->dtype->is_quantized)
    torch_invalid(target, "a quantized tensor cannot have the dtype %s", tensor->dtype->name);
  if (tensor->form != FORM_DENSE)
    return;
  uint64_t quantizer = torch_read(target, impl->address, F_QUANTIZER);
  const char *kind = class_name(rtti_class_of(target, quantizer));
  tensor->quantization = ARENA_NEW(&target->arena, struct quantization, 1);
  if (string_equals(kind, "at::PerTensorAffineQuantizer"))
    read_per_tensor(impl, quantizer, tensor->quantization);
  else if (string_equals(kind, "at::PerChannelAffineQuantizer"))
    read_per_channel(impl, quantizer, "per_channel_affine", tensor->quantization);
  else if (string_equals(kind, "at::PerChannelAffineFloatQParamsQuantizer"))
    read_per_channel(impl, quantizer, "per_channel_affine_float_qparams", tensor->quantization);
  else
    tensor->reason = arena_format(&target->arena, "<opaque: %s>", kind);
  /* A view's offset and strides count bytes while its sizes count elements: they define nothing. */
  if (tensor->dtype->packing &&
      (!tensor_is_row_major(tensor) || torch_read(target, impl->address, F_IMPL_OFFSET)))
    tensor->reason = "<opaque: a view of packed elements>";
}
