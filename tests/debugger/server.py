"""Runs inside GDB or LLDB: executes the commands that a test sends, and sends back the output."""

import json
import os


def gdb_execute(command):
    try:
        return gdb.execute(command, to_string=True), None
    except gdb.error as error:
        return "", str(error)
    except KeyboardInterrupt:
        return "", "interrupted"


def lldb_execute(command):
    result = lldb.SBCommandReturnObject()
    target = lldb.debugger.GetSelectedTarget()
    frame = target.GetProcess().GetSelectedThread().GetSelectedFrame()
    interpreter = lldb.debugger.GetCommandInterpreter()
    if frame.IsValid():
        interpreter.HandleCommand(command, lldb.SBExecutionContext(frame), result)
    elif target.IsValid():  # LLDB 14 would keep the context in which this script began
        context = lldb.SBExecutionContext(target.GetProcess() or target)
        interpreter.HandleCommand(command, context, result)
    else:
        interpreter.HandleCommand(command, result)
    return result.GetOutput() or "", None if result.Succeeded() else result.GetError()


try:
    import gdb

    execute = gdb_execute
except ImportError:
    import lldb

    lldb.debugger.SetAsync(False)
    execute = lldb_execute

requests, replies = map(int, os.environ["TEST_PIPES"].split())
for descriptor in (requests, replies):
    os.set_inheritable(descriptor, False)
with open(requests) as incoming, open(replies, "w", buffering=1) as outgoing:
    for line in incoming:
        request = json.loads(line)
        reply = (eval(request["python"]), None) if "python" in request else execute(request["line"])
        print(json.dumps(reply), file=outgoing)
