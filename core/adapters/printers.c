#include "adapters/printers.h"

#include "adapters/torch/accessor.h"
#include "adapters/torch/autograd.h"
#include "adapters/torch/holders.h"
#include "adapters/torch/small.h"
#include "base/numbers.h"

#include <fnmatch.h>
#include <string.h>

/* The element types that holders.c can step through. */
#define CONTAINER(name, read, scope)                                                               \
  {name "<at::Tensor[,>]*", read, scope, 0}, {name "<c10::IValue[,>]*", read, scope, 0},           \
      {name "<c10::SymInt[,>]*", read, scope, 0}, {name "<long[,>]*", read, scope, 0},             \
      {name "<std::optional<at::Tensor>*", read, scope, 0}, {                                      \
    name "<c10::optional<at::Tensor>*", read, scope, 0                                             \
  }

static const struct printer PRINTERS[] = {
    {"at::Tensor", torch_item_handle, SCOPE_POINTERS, sizeof(uint64_t)},
    {"at::TensorBase", torch_item_handle, SCOPE_POINTERS, sizeof(uint64_t)},
    {"c10::TensorImpl", torch_item_impl, SCOPE_POINTERS, 0},
    {"c10::intrusive_ptr<c10::TensorImpl[,>]*", torch_item_handle, SCOPE_COMMANDS, 0},
    {"std::optional<at::Tensor>", torch_item_optional, SCOPE_VALUES, 0},
    {"c10::optional<at::Tensor>", torch_item_optional, SCOPE_VALUES, 0},
    {"at::OptionalTensorRef", torch_item_optional_ref, SCOPE_VALUES, sizeof(uint64_t)},
    {"c10::MaybeOwned<at::Tensor>", torch_item_maybe_owned, SCOPE_VALUES, 0},
    {"c10::MaybeOwned<at::TensorBase>", torch_item_maybe_owned, SCOPE_VALUES, 0},
    {"c10::IValue", torch_item_ivalue, SCOPE_VALUES, 0},
    {"c10::List<*>", torch_item_list, SCOPE_VALUES, sizeof(uint64_t)},
    CONTAINER("c10::ArrayRef", torch_item_array_ref, SCOPE_VALUES),
    CONTAINER("c10::SmallVector", torch_item_small_vector, SCOPE_VALUES),
    CONTAINER("std::vector", torch_item_vector, SCOPE_COMMANDS),
    {"at::TensorAccessor<*>", torch_item_accessor, SCOPE_VALUES, 0},
    {"at::GenericPackedTensorAccessor<*>", torch_item_accessor, SCOPE_VALUES, 0},
    {"torch::headeronly::detail::TensorAccessor<*>", torch_item_accessor, SCOPE_VALUES, 0},
    {"torch::headeronly::detail::GenericPackedTensorAccessor<*>", torch_item_accessor, SCOPE_VALUES,
     0},
    {"c10::SymInt", torch_item_sym_int, SCOPE_VALUES, sizeof(int64_t)},
    {"c10::Scalar", torch_item_scalar, SCOPE_VALUES, 0},
    {"c10::ScalarType", torch_item_scalar_type, SCOPE_VALUES, 0},
    {"caffe2::TypeMeta", torch_item_type_meta, SCOPE_VALUES, 0},
    {"c10::Device", torch_item_device, SCOPE_VALUES, 0},
    {"c10::TensorOptions", torch_item_options, SCOPE_VALUES, 0},
    {"c10::DispatchKeySet", torch_item_key_set, SCOPE_VALUES, 0},
    {"c10::Half", torch_item_number, SCOPE_VALUES, 2},
    {"c10::BFloat16", torch_item_number, SCOPE_VALUES, 2},
    {"c10::Float8_e[458]m[023]", torch_item_number, SCOPE_VALUES, 1},
    {"c10::Float8_e[458]m[023]fn", torch_item_number, SCOPE_VALUES, 1},
    {"c10::Float8_e[458]m[023]fnu", torch_item_number, SCOPE_VALUES, 1},
    {"c10::Float8_e[458]m[023]fnuz", torch_item_number, SCOPE_VALUES, 1},
    {"c10::complex<*>", torch_item_number, SCOPE_VALUES, 0},
};

/* Whether the name ends where its first template argument list does. A glob alone would take
 * `List<T>::iterator<U>` for a `List<*>`. */
static bool is_outermost(const char *name) {
  int depth = 0;
  for (const char *c = name; *c; c++) {
    depth += (*c == '<') - (*c == '>');
    if (*c == '>' && depth == 0 && c[1])
      return false;
  }
  return true;
}

const struct printer *printers_find(const struct type *type) {
  for (size_t i = 0; i < COUNT_OF(PRINTERS) && is_outermost(type->name); i++)
    if (fnmatch(PRINTERS[i].match, type->name, 0) == 0)
      return &PRINTERS[i];
  return NULL;
}

void printers_add_pattern(struct text *text, enum printer_scope scope) {
  const char *separator = "^(";
  for (const struct printer *printer = PRINTERS; printer < PRINTERS + COUNT_OF(PRINTERS);
       printer++) {
    if (printer->scope != scope)
      continue;
    text_add(text, separator);
    for (const char *c = printer->match; *c; c++)
      if (*c == '*')
        text_add(text, c[1] ? ".*" : "(.*>)?"); /* a template's name ends with its bracket */
      else
        text_add_span(text, c, 1);
    separator = "|";
  }
  text_add(text, ")$");
}

struct tensor *printers_tensor_at(struct target *target, uint64_t address) {
  uint64_t impl = torch_impl_at(target, address);
  if (!impl)
    torch_invalid(target, "0x%" PRIx64 " is not a TensorImpl, an at::Tensor or a Python tensor",
                  address);
  return tensor_absorb_error(target, torch_tensor_read(target, impl));
}

struct item printers_gradient(struct target *target, const struct tensor *tensor) {
  if (!tensor->object)
    error_set(&target->error, ERROR_REFUSED, "%s",
              tensor->dtype ? "only a whole PyTorch tensor has a .grad: put it before any index"
                            : tensor->reason);
  uint64_t grad = torch_history_of(target, tensor->object).grad;
  if (!grad && target_ok(target))
    return item_from_text("None");
  return item_from_tensor(tensor_absorb_error(target, torch_tensor_read(target, grad)));
}
