// Writes small ONNX models, in protobuf's wire format. The numbers are the fields' in onnx.proto.
#pragma once
#include <onnxruntime_cxx_api.h>

#include <cstdlib>
#include <string>

inline std::string varint(uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7)
    bytes += char(number | 0x80);
  return bytes + char(number);
}

inline std::string field(int tag, uint64_t number) {
  return varint(tag << 3) + varint(number);
}

inline std::string field(int tag, const std::string &bytes) {
  return varint(tag << 3 | 2) + varint(bytes.size()) + bytes;
}

inline std::string tensor_of(int element_type) {
  return field(1, field(1, element_type));
}

inline std::string sequence_of(const std::string &type) {
  return field(4, field(1, type));
}

inline std::string optional_of(const std::string &type) {
  return field(9, field(1, type));
}

inline std::string integer_attribute(const char *name, int number) {
  return field(5, field(1, name) + field(3, number) + field(20, 2));
}

inline std::string type_attribute(const char *name, const std::string &type) {
  return field(5, field(1, name) + field(14, type) + field(20, 13));
}

inline std::string in_domain(const char *domain) {
  return field(7, domain);
}

// A graph is any number of the next three, joined.
inline std::string node(const char *op, std::vector<const char *> inputs, const char *output,
                        const std::string &more = "") {
  std::string bytes;
  for (const char *input : inputs)
    bytes += field(1, input);
  return field(1, bytes + field(2, output) + field(4, op) + more);
}

inline std::string graph_input(const char *name, const std::string &type) {
  return field(11, field(1, name) + field(2, type));
}

inline std::string graph_output(const char *name, const std::string &type) {
  return field(12, field(1, name) + field(2, type));
}

// Newer releases report their use over the network unless they are told not to.
inline Ort::Env quiet_environment() {
  setenv("ORT_DISABLE_TELEMETRY", "1", 1);
  Ort::Env environment(ORT_LOGGING_LEVEL_ERROR);
  environment.DisableTelemetryEvents();
  return environment;
}

// The model may use operators of the domain `test`.
inline Ort::Session load(const std::string &graph, int opset, Ort::SessionOptions options = {}) {
  static Ort::Env environment = quiet_environment();
  const int format_version = 8;
  std::string model = field(1, format_version) + field(7, graph + field(2, "graph")) +
                      field(8, field(2, opset)) + field(8, field(1, "test") + field(2, 1));
  options.SetIntraOpNumThreads(1);
  return Ort::Session(environment, model.data(), model.size(), options);
}
