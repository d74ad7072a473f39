#include "command/subject.h"
#include "render/header.h"
#include "render/report.h"

static bool run(struct request *request) {
  const struct tensor *tensor = subject_tensor(request, request->arguments);
  if (!tensor)
    return false;
  AUTO_JSON json_object *shape = report_shape(tensor);
  if (request_has(request, OPTION(JSON)))
    text_add_json(&request->output, shape);
  else
    header_add_sizes(&request->output, tensor, ",", SIZE_MAX);
  return true;
}

const struct command shape_command = {
    "shape", "EXPR", "Print a tensor's sizes, as [2,3]", NULL, OPTION(JSON) | RAW_OPTIONS, run};
