// PyTorch's C++ modules and dicts. SCRIPTED is a file that scripted.py has written.
#include "expect.h"

#include <torch/csrc/jit/serialization/import.h>
#include <torch/nn/modules/batchnorm.h>
#include <torch/nn/modules/container/moduledict.h>
#include <torch/nn/modules/container/modulelist.h>
#include <torch/nn/modules/container/parameterlist.h>
#include <torch/nn/modules/container/sequential.h>
#include <torch/nn/modules/conv.h>
#include <torch/nn/modules/linear.h>
#include <torch/nn/modules/rnn.h>

namespace nn = torch::nn;

struct NetImpl : nn::Module {
  int hidden = 3;
  nn::Linear fc{nullptr}, head{nullptr}, tied{nullptr};
  nn::Linear spare{nullptr}; // another module is registered under this name
  nn::Sequential stem;
  nn::ModuleList blocks;
  torch::Tensor scale;

  NetImpl() {
    scale = register_parameter("scale", torch::full({2}, 1.5));
    register_buffer("step count", torch::arange(3));
    fc = register_module("fc", nn::Linear(2, hidden));
    head = register_module("out", nn::Linear(nn::LinearOptions(hidden, 2).bias(false)));
    register_module("tied", tied = fc);
    register_module("spare", nn::Linear(1, 1));
    spare = nn::Linear(1, 2);
    stem = register_module("stem", nn::Sequential(nn::Conv1d(1, 2, 2), nn::BatchNorm1d(2)));
    blocks = register_module("blocks", nn::ModuleList(nn::Linear(2, 2), nn::GRU(1, 1)));
  }
};
TORCH_MODULE(Net);

// Its module is not its first base.
struct Counted {
  virtual ~Counted() = default;
  long uses = 0;
};

struct Mixed : Counted, nn::Module {
  torch::Tensor w;
  Mixed() {
    w = register_parameter("w", torch::full({2, 2}, 4.0));
  }
};

struct Trainer {
  std::vector<nn::Linear> critics{nn::Linear(2, 1)};
};

nn::Linear everywhere{nullptr};

static void expect_tensor(const std::string &name, const at::Tensor &tensor) {
  at::Tensor values = tensor.detach().to(at::kDouble).contiguous();
  const double *next = values.data_ptr<double>();
  expect(name.c_str(), tensor.sizes().vec(), [&](auto) { return *next++; });
}

#define TENSOR(...) expect_tensor(#__VA_ARGS__, __VA_ARGS__)

// A second file says what PyTorch calls each tensor, and where that is.
static void expect_named(const char *model, const std::string &name, const at::Tensor &tensor) {
  static FILE *names = std::fopen((expectations_path + std::string(".names")).c_str(), "w");
  std::fprintf(names, "%s\t%s\t%p\n", model, name.c_str(), tensor.unsafeGetTensorImpl());
  std::fflush(names);
  expect_tensor(std::string(model) + "['" + name + "']", tensor);
}

static void expect_module(const char *model, const nn::Module &module) {
  for (const auto &each : module.named_parameters())
    expect_named(model, each.key(), each.value());
  for (const auto &each : module.named_buffers())
    expect_named(model, each.key(), each.value());
}

static void stop(nn::Linear layer, const torch::jit::Module &other) {
  std::raise(SIGABRT);
}

static void scene() {
  Net model;
  expect_module("model", *model);
  expect_module("model->spare", *model->spare);
  model->head(model->fc(torch::ones({1, 2}) * model->scale)).sum().backward();
  at::Tensor loss = model->head(model->fc(torch::ones({1, 2})).sub(9).log()).sum();
  TENSOR(model->fc->weight), TENSOR(model->head->weight), TENSOR(model->scale);
  TENSOR(model->spare->weight), TENSOR(model->fc->weight.grad()), TENSOR((*model).fc->bias);
  expect_tensor("model.out.weight", model->head->weight);
  expect_tensor("model.stem.1.running_var", model->stem[1]->as<nn::BatchNorm1d>()->running_var);
  expect_tensor("model->stem[0]->weight", model->stem[0]->as<nn::Conv1d>()->weight);
  expect_tensor("model->blocks[-2]->bias", model->blocks[0]->as<nn::Linear>()->bias);

  nn::Linear fc(2, 3), rebound(2, 1), empty{nullptr};
  rebound->weight = torch::zeros({1, 2});
  expect_module("fc", *fc);
  TENSOR(fc->weight), TENSOR(fc->bias);
  Mixed mixed;
  expect_module("mixed", mixed);
  nn::Module *base = &mixed;
  std::shared_ptr<nn::Module> erased = model->stem.ptr();
  expect_tensor("base->w", mixed.parameters()[0]);
  expect_tensor("erased['0.bias']", erased->named_parameters()["0.bias"]);
  auto trainer = std::make_unique<Trainer>();
  expect_module("trainer->critics[0]", *trainer->critics[0]);
  everywhere = nn::Linear(4, 1);
  expect_module("everywhere", *everywhere);

  // In each of these, brackets do not give what was registered in that place.
  nn::Sequential crowded, replaced(nn::Linear(2, 1));
  crowded->register_buffer("seen", torch::zeros({1}));
  crowded->register_module("aside", nn::Linear(2, 1));
  crowded->push_back(nn::Linear(2, 1));
  expect_tensor("crowded[0]->bias", crowded[0]->as<nn::Linear>()->bias);
  expect_tensor("replaced.0.bias", replaced->replace_module("0", nn::Linear(2, 1))->bias);
  expect_tensor("replaced[0]->bias", replaced[0]->as<nn::Linear>()->bias);
  nn::ModuleList inserted(nn::Linear(2, 1), nn::Linear(2, 1));
  inserted->insert(0, nn::Linear(2, 1));
  expect_tensor("inserted[1]->bias", inserted[1]->as<nn::Linear>()->bias);
  nn::ModuleDict heads;
  heads->update({{"left", nn::Linear(2, 1).ptr()}});
  expect_tensor("heads.left.bias", heads->replace_module("left", nn::Linear(2, 1))->bias);
  expect_tensor("heads[\"left\"]->bias", heads["left"]->as<nn::Linear>()->bias);
  // Only brackets can spell these keys.
  heads->update({{"far-left", nn::Linear(2, 1).ptr()}, {"far-right", nn::Linear(2, 1).ptr()}});
  expect_tensor("heads['far-left.bias']",
                heads->replace_module("far-left", nn::Linear(2, 1))->bias);

  nn::ParameterList gains(torch::ones({1}), torch::zeros({2}));
  nn::AnyModule any(fc), no_module;
  TENSOR(gains[1]);
  expect_tensor("any.bias", fc->bias);

  // No variable leads to these, and their names could be taken for digits of their addresses.
  auto *lost = new nn::Sequential(nn::Linear(5, 1));
  (*lost)->register_buffer("fp16", torch::ones({5}));
  lost = nullptr;

  auto parameters = model->named_parameters();
  auto children = model->named_children();
  TENSOR(parameters["fc.bias"]), TENSOR(model->named_parameters()["out.weight"]);
  expect_tensor("parameters[0]", parameters[0].value());
  expect_tensor("children['out']->weight", model->head->weight);

  torch::jit::Module scripted = torch::jit::load(SCRIPTED);
  for (const auto &each : scripted.named_parameters())
    expect_named("scripted", each.name, each.value);
  for (const auto &each : scripted.named_buffers())
    expect_named("scripted", each.name, each.value);
  expect_tensor("scripted.attr(\"offset\")", scripted.attr("offset").toTensor());
  expect_tensor("scripted.layers[0].bias",
                scripted.attr("layers").toModule().attr("0").toModule().attr("bias").toTensor());
  c10::IValue outputs = scripted.forward({torch::ones({1, 2})});
  expect_tensor("outputs['logits']", outputs.toGenericDict().at("logits").toTensor());
  c10::IValue object = scripted.run_method("pair");
  expect_tensor("object.first", object.toObject()->getAttr("first").toTensor());
  torch::jit::Module quantized = torch::jit::load(SCRIPTED ".quantized");

  c10::Dict<std::string, at::Tensor> by_name;
  for (int i = 0; i < 40; i++) // enough to make it grow
    by_name.insert("key " + std::to_string(39 - i), torch::full({1}, i));
  by_name.erase("key 38");
  c10::Dict<int64_t, at::Tensor> by_number;
  by_number.insert(7, torch::ones({2}));
  by_number.insert(-1, torch::zeros({2, 1}));
  TENSOR(by_name.at("key 3")), TENSOR(by_number.at(-1));
  c10::Dict<std::string, double> odd_keys;
  odd_keys.insert("\x1b[31m", 0.5);
  odd_keys.insert(std::string("a\0b", 3), 2);
  c10::Dict<double, bool> nothing;

  auto &unconstructed = garbage<nn::Linear>();
  auto &unconstructed_module = garbage<nn::Module>();
  auto &unconstructed_any = garbage<nn::AnyModule>();
  auto &unconstructed_script = garbage<torch::jit::Module>();
  auto &unconstructed_dict = garbage<decltype(by_name)>();
  auto &unconstructed_ordered = garbage<decltype(parameters)>();
  stop(model->fc, scripted);
}
