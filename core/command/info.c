#include "command/subject.h"
#include "render/report.h"

static bool run(struct request *request) {
  const struct tensor *tensor = subject_tensor(request, request->arguments);
  if (!tensor)
    return false;
  AUTO_JSON json_object *report = report_tensor(tensor);
  return request_report(request, report);
}

const struct command info_command = {"info",
                                     "EXPR",
                                     "Show a tensor's metadata, without reading its values",
                                     "Always gives dtype, shape, strides, offset, device and data, "
                                     "which are null where they do not\n"
                                     "apply. Strides and the offset count elements.",
                                     OPTION(JSON) | RAW_OPTIONS,
                                     run};
