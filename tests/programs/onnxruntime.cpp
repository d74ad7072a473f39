// Stops inside a custom operator. It uses only what the headers of ONNX Runtime 1.15 have.
#include "expect.h"
#include "onnxruntime_model.h"

#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <numeric>

extern "C" void in_c(const OrtValue *input, OrtValue *output, const OrtValue *const *inputs);

using Shape = std::vector<int64_t>;
using ElementType = ONNXTensorElementDataType;

static const std::string FLOATS = tensor_of(ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT);

template <class Handle> static void expect_floats(const std::string &name, const Handle &value) {
  Shape shape = value.GetTensorTypeAndShapeInfo().GetShape();
  const float *data = value.template GetTensorData<float>();
  expect(name.c_str(), shape, [&](auto index) {
    long position = 0;
    for (size_t d = 0; d < shape.size(); d++)
      position = position * shape[d] + index[d];
    return std::isnan(data[position]) ? NAN : data[position]; // printf would show a NaN's sign
  });
}

// Types are given here by their numbers in a model. From 1.31, the C interface has others for
// three.
static ElementType in_interface(int type) {
  static const std::map<int, int> RENUMBERED = {{24, 26}, {25, 24}, {26, 25}};
  int minor_release = std::atoi(std::strchr(OrtGetApiBase()->GetVersionString(), '.') + 1);
  return ElementType(minor_release >= 31 && RENUMBERED.count(type) ? RENUMBERED.at(type) : type);
}

static Ort::Value allocate(const Shape &shape, int type) {
  Ort::AllocatorWithDefaultOptions allocator;
  return Ort::Value::CreateTensor(allocator, shape.data(), shape.size(), in_interface(type));
}

static Ort::Value ramp(const Shape &shape) {
  Ort::Value value = allocate(shape, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT);
  float *data = value.GetTensorMutableData<float>();
  std::iota(data, data + value.GetTensorTypeAndShapeInfo().GetElementCount(), 0.5f);
  return value;
}

static Ort::Value over(float *buffer, const char *memory_name, int device) {
  Ort::MemoryInfo memory(memory_name, OrtDeviceAllocator, device, OrtMemTypeDefault);
  const int64_t shape[] = {2, 3};
  return Ort::Value::CreateTensor(memory, buffer, 6, shape, 2);
}

// Null if this release has no such thing.
template <class Make> static Ort::Value if_supported(Make make) {
  try {
    return make();
  } catch (const Ort::Exception &) {
    return Ort::Value(nullptr);
  }
}

template <class T> static Ort::Value integers(const char *name) {
  Ort::Value value = allocate({3}, Ort::TypeToTensorType<T>::type);
  value.At<T>({0}) = std::numeric_limits<T>::min();
  value.At<T>({1}) = 1;
  value.At<T>({2}) = std::numeric_limits<T>::max();
  // `expect` would round them.
  auto text = [&](int64_t i) { return std::to_string(value.At<T>({i})); };
  std::fprintf(expectations, "%s\t[3]\t[%s,%s,%s]\n", name, text(0).c_str(), text(1).c_str(),
               text(2).c_str());
  return value;
}

struct Reals {
  int number;
  int bytes;
  int first_opset;
};

// Each element's top byte is different. The library's own Cast says what they stand for.
static Ort::Value reals(const char *name, Reals type) {
  Ort::Value value = if_supported([&] { return allocate({16, 16}, type.number); });
  if (!value)
    return value;
  auto *bytes = value.GetTensorMutableData<unsigned char>();
  for (int i = 0; i < 256 * type.bytes; i++)
    bytes[i] = i / type.bytes;
  std::string graph = node("Cast", {"x"}, "y", integer_attribute("to", 1)) +
                      graph_input("x", tensor_of(type.number)) + graph_output("y", FLOATS);
  const char *x = "x", *y = "y";
  expect_floats(name, load(graph, type.first_opset).Run({}, &x, &value, 1, &y, 1)[0]);
  return value;
}

static int64_t *words_of_tensor(const Ort::Value &value) {
  return *reinterpret_cast<int64_t **>(static_cast<OrtValue *>(value));
}

// A real tensor, of which a stray write has changed one word.
static Ort::Value damaged(int word, int64_t added) {
  Ort::Value value = ramp({2, 3});
  words_of_tensor(value)[word] += added;
  return value;
}

// Inside the library a value may get a std::function as its deleter. No public function does that.
static Ort::Value with_function_as_deleter(Ort::Value value) {
  auto &contents = *reinterpret_cast<std::shared_ptr<void> *>(static_cast<OrtValue *>(value));
  std::function<void(void *)> deleter = [kept = contents](void *) {};
  contents.reset(contents.get(), deleter);
  return value;
}

// No public function sets a tensor's byte offset. So this changes one word of a real tensor after
// another, until the library itself says that the data has moved.
static Ort::Value with_byte_offset(float *buffer, int elements) {
  const int first_word_after_shape = 12, word_limit = 20;
  Ort::Value value = over(buffer, "Cpu", 0);
  int64_t *words = words_of_tensor(value);
  for (int i = first_word_after_shape; i < word_limit; i++) {
    words[i] += elements * sizeof(float);
    if (value.GetTensorData<float>() == buffer + elements)
      return value;
    words[i] -= elements * sizeof(float);
  }
  throw std::logic_error("no word is the byte offset");
}

static Ort::Value sequence_of_both(Ort::Value first, Ort::Value second) {
  std::vector<Ort::Value> values;
  values.push_back(std::move(first));
  values.push_back(std::move(second));
  return Ort::Value::CreateSequence(values);
}

static Ort::Value make_map() {
  Ort::Value keys = allocate({1}, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64), values = ramp({1});
  keys.At<int64_t>({0}) = 7;
  return Ort::Value::CreateMap(keys, values);
}

// More than malloc keeps in its first cache, since it marks the others in another way. They are
// released last of all, so that nothing takes their place.
static OrtValue *released[12];

struct Kernel {
  void Compute(OrtKernelContext *raw_context) {
    Ort::KernelContext context(raw_context);
    Ort::ConstValue input = context.GetInput(0);
    Ort::UnownedValue output = context.GetOutput(0, input.GetTensorTypeAndShapeInfo().GetShape());
    std::copy_n(input.GetTensorData<float>(), 6, output.GetTensorMutableData<float>());
    const OrtValue *inputs[] = {input};
    for (OrtValue *value : released)
      Ort::GetApi().ReleaseValue(value);
    in_c(input, output, inputs);
  }
};

struct Stop : Ort::CustomOpBase<Stop, Kernel> {
  void *CreateKernel(const OrtApi &, const OrtKernelInfo *) const {
    return new Kernel;
  }
  const char *GetName() const {
    return "Stop";
  }
  size_t GetInputTypeCount() const {
    return 1;
  }
  size_t GetOutputTypeCount() const {
    return 1;
  }
  ElementType GetInputType(size_t) const {
    return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
  }
  ElementType GetOutputType(size_t) const {
    return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
  }
};

// The kernel gets the negative of `input`.
static void stop_in_kernel(const Ort::Value &input) {
  Stop stop;
  Ort::CustomOpDomain domain("test");
  domain.Add(&stop);
  Ort::SessionOptions options;
  options.Add(domain);
  std::string graph = node("Neg", {"x"}, "negated") +
                      node("Stop", {"negated"}, "y", in_domain("test")) + graph_input("x", FLOATS) +
                      graph_output("y", FLOATS);
  const char *x = "x", *y = "y";
  load(graph, 15, std::move(options)).Run({}, &x, &input, 1, &y, 1);
}

static void scene() {
  Ort::AllocatorWithDefaultOptions allocator;
  float buffer[8] = {0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5};
  Ort::Value given = over(buffer, "Cpu", 0), pinned = over(buffer, "CudaPinned", 1);
  Ort::Value shifted = with_byte_offset(buffer, 2);
  Ort::Value allocated = ramp({3, 4}), empty = ramp({2, 0, 3});
  expect_floats("given", given);
  expect_floats("pinned", pinned);
  expect_floats("shifted", shifted);
  Ort::Value with_deleter = with_function_as_deleter(ramp({2}));
  expect_floats("with_deleter", with_deleter);
  expect_floats("empty", empty);

  Ort::ConstValue constant = allocated.GetConst();
  Ort::UnownedValue unowned = allocated.GetUnowned();
  Ort::detail::ValueImpl<OrtValue> &impl = allocated;
  Ort::detail::ConstValueImpl<OrtValue> &const_impl = allocated;
  Ort::detail::Base<OrtValue> &base = allocated;
  Ort::detail::Base<Ort::detail::Unowned<const OrtValue>> &unowned_base = constant;
  Ort::Value *to_handle = &allocated;
  OrtValue *pointer = allocated;
  const OrtValue *const_pointer = allocated;
  void *untyped = pointer;
  for (const char *name : {"allocated", "constant", "unowned", "impl", "const_impl", "base",
                           "unowned_base", "to_handle", "pointer", "const_pointer", "(untyped)"})
    expect_floats(name, allocated);

  const Shape sizes = {2, 1, 3, 1, 2, 2, 1, 2};
  std::vector<Ort::Value> ranks;
  for (size_t rank = 0; rank <= sizes.size(); rank++) {
    ranks.push_back(ramp(Shape(sizes.begin(), sizes.begin() + rank)));
    expect_floats("ranks[" + std::to_string(rank) + "]", ranks[rank]);
  }

  Ort::Value of_bool = integers<bool>("of_bool");
  Ort::Value of_int8 = integers<int8_t>("of_int8");
  Ort::Value of_int16 = integers<int16_t>("of_int16");
  Ort::Value of_int32 = integers<int32_t>("of_int32");
  Ort::Value of_int64 = integers<int64_t>("of_int64");
  Ort::Value of_uint8 = integers<uint8_t>("of_uint8");
  Ort::Value of_uint16 = integers<uint16_t>("of_uint16");
  Ort::Value of_uint32 = integers<uint32_t>("of_uint32");
  Ort::Value of_uint64 = integers<uint64_t>("of_uint64");
  Ort::Value of_float32 = ramp({3});
  expect_floats("of_float32", of_float32);
  Ort::Value of_float16 = reals("of_float16", {.number = 10, .bytes = 2, .first_opset = 13});
  Ort::Value of_bfloat16 = reals("of_bfloat16", {.number = 16, .bytes = 2, .first_opset = 13});
  Ort::Value of_float8_e4m3fn =
      reals("of_float8_e4m3fn", {.number = 17, .bytes = 1, .first_opset = 19});
  Ort::Value of_float8_e4m3fnuz =
      reals("of_float8_e4m3fnuz", {.number = 18, .bytes = 1, .first_opset = 19});
  Ort::Value of_float8_e5m2 =
      reals("of_float8_e5m2", {.number = 19, .bytes = 1, .first_opset = 19});
  Ort::Value of_float8_e5m2fnuz =
      reals("of_float8_e5m2fnuz", {.number = 20, .bytes = 1, .first_opset = 19});
  Ort::Value of_float8_e8m0fnu =
      reals("of_float8_e8m0fnu", {.number = 24, .bytes = 1, .first_opset = 24});
  Ort::Value of_float64 = allocate({1}, ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE);
  of_float64.At<double>({0}) = -1.25e300;
  expect("of_float64", {1}, [&](auto i) { return of_float64.At<double>(i); });

  Ort::Value of_string = allocate({3}, ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING);
  Ort::Value of_uint4 = if_supported([] { return allocate({3}, 21); });
  Ort::Value of_int4 = if_supported([] { return allocate({3}, 22); });
  Ort::Value of_float4_e2m1fn = if_supported([] { return allocate({3}, 23); });
  Ort::Value of_uint2 = if_supported([] { return allocate({3}, 25); });
  Ort::Value of_int2 = if_supported([] { return allocate({3}, 26); });
  Ort::Value map = make_map(), maps = sequence_of_both(make_map(), make_map());
  Ort::Value sparse = Ort::Value::CreateSparseTensor(allocator, {sizes.data(), 3},
                                                     ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT);
  Ort::Value sequence = sequence_of_both(ramp({2}), ramp({1, 3}));
  expect_floats("sequence[0]", sequence.GetValue(0, allocator));
  expect_floats("sequence[1]", sequence.GetValue(1, allocator));

  std::string graph =
      node("Neg", {"x"}, "negated") + node("SequenceConstruct", {"x", "negated"}, "both") +
      node("Optional", {}, "nothing", type_attribute("type", FLOATS)) +
      node("SequenceEmpty", {}, "neither") + graph_input("x", FLOATS) +
      graph_output("negated", FLOATS) + graph_output("both", sequence_of(FLOATS)) +
      graph_output("nothing", optional_of(FLOATS)) + graph_output("neither", sequence_of(FLOATS));
  Ort::Session session = load(graph, 15);
  const char *input_names[] = {"x"}, *output_names[] = {"negated", "both", "nothing", "neither"};
  std::vector<Ort::Value> outputs = session.Run({}, input_names, &given, 1, output_names, 4);
  expect_floats("outputs[0]", outputs[0]);
  expect_floats("outputs[1][1]", outputs[1].GetValue(1, allocator));

  // Their pointers are readable, and still not read.
  Ort::Value on_gpu = over(buffer, "Cuda", 1), on_other_gpu = over(buffer, "OpenVINO_GPU", 0);
  Ort::Value on_rocm = if_supported([&] { return over(buffer, "Hip", 2); });

  Ort::Value null(nullptr), moved_from = ramp({2}), moved_to = std::move(moved_from);
  OrtValue *null_pointer = nullptr;
  Ort::Value &unconstructed = garbage<Ort::Value>();
  OrtValue *stray = reinterpret_cast<OrtValue *>(buffer);
  OrtValue *other_object = reinterpret_cast<OrtValue *>(static_cast<OrtSession *>(session));
  Ort::Value bad_buffer = damaged(0, 1L << 50), bad_rank = damaged(3, 5), bad_sizes = damaged(4, 8);
  Ort::Value bad_size = damaged(5, -3), bad_element_type = damaged(11, 8);
  for (OrtValue *&value : released)
    value = ramp({2}).release();
  stop_in_kernel(given);
}
