/* Quantized tensors: dense integers, with a scale and a zero point for all or for each channel. */
#include "adapters/torch/storage.h"

static void add_scheme(const struct torch_impl *impl, const char *scheme) {
  struct program *program = impl->program;
  tensor_add_suffix(program->request, impl->tensor,
                    arena_format(program->request->arena, "quantization_scheme=torch.%s", scheme));
  tensor_add_text_attribute(program->request, impl->tensor, "quantization_scheme", scheme);
}

static void read_per_tensor(const struct torch_impl *impl, uint64_t quantizer,
                            struct quantization *quantization) {
  struct program *program = impl->program;
  struct arena *arena = program->request->arena;
  union number scale;
  memory_read(program, torch_address(program, quantizer, F_PER_TENSOR_SCALE), &scale.real,
              sizeof scale.real);
  int64_t zero_point = (int64_t)torch_read(program, quantizer, F_PER_TENSOR_ZERO_POINT);
  quantization->scale = (float)scale.real; /* this scheme's kernels work in float32 */
  quantization->zero_point = (double)zero_point;
  add_scheme(impl, "per_tensor_affine");
  tensor_add_suffix(program->request, impl->tensor,
                    arena_format(arena, "scale=%s", number_text(arena, NUMBER_REAL, scale)));
  tensor_add_suffix(program->request, impl->tensor,
                    arena_format(arena, "zero_point=%" PRId64, zero_point));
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
  struct program *program = impl->program;
  struct tensor *tensor = impl->tensor;
  struct torch_impl holder = *impl; /* the tables are the quantizer's fields, not the tensor's */
  holder.address = quantizer;
  const struct tensor *scales = torch_dense_child(&holder, F_PER_CHANNEL_SCALES);
  const struct tensor *zero_points = torch_dense_child(&holder, F_PER_CHANNEL_ZERO_POINTS);
  uint64_t axis = torch_read(program, quantizer, F_PER_CHANNEL_AXIS);
  if (!matches_axis(scales, tensor, axis) || !matches_axis(zero_points, tensor, axis)) {
    torch_invalid(program, "its scales and zero points do not match its axis %" PRId64,
                  (int64_t)axis);
    return;
  }
  quantization->scales = scales;
  quantization->zero_points = zero_points;
  quantization->channel.direct.strides[axis] = 1;
  add_scheme(impl, scheme);
  tensor_add_suffix(program->request, tensor, "scale=")->tensor = scales;
  tensor_add_suffix(program->request, tensor, "zero_point=")->tensor = zero_points;
  tensor_add_suffix(program->request, tensor,
                    arena_format(program->request->arena, "axis=%" PRIu64, axis));
}

void torch_read_quantized(struct torch_impl *impl) {
  struct program *program = impl->program;
  struct tensor *tensor = impl->tensor;
  torch_read_strided(impl, "Quantized");
  if (!tensor->dtype->is_quantized)
    torch_invalid(program, "a quantized tensor cannot have the dtype %s", tensor->dtype->name);
  if (tensor->form != FORM_DENSE)
    return;
  uint64_t quantizer = torch_read(program, impl->address, F_QUANTIZER);
  const char *kind = class_name(rtti_class_of(program, quantizer));
  tensor->quantization = ARENA_NEW(program->request->arena, struct quantization, 1);
  if (string_equals(kind, "at::PerTensorAffineQuantizer"))
    read_per_tensor(impl, quantizer, tensor->quantization);
  else if (string_equals(kind, "at::PerChannelAffineQuantizer"))
    read_per_channel(impl, quantizer, "per_channel_affine", tensor->quantization);
  else if (string_equals(kind, "at::PerChannelAffineFloatQParamsQuantizer"))
    read_per_channel(impl, quantizer, "per_channel_affine_float_qparams", tensor->quantization);
  else
    tensor->reason = arena_format(program->request->arena, "<opaque: %s>", kind);
  /* A view's offset and strides count bytes while its sizes count elements: they define nothing. */
  if (tensor->dtype->packing &&
      (!tensor_is_row_major(tensor) || torch_read(program, impl->address, F_IMPL_OFFSET)))
    tensor->reason = "<opaque: a view of packed elements>";
}
