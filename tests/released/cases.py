"""What record.py asks a build. `Shell` in tests/debugger/released.py fills in each {name}."""

RAW = "{data} --dtype float64 --shape 4,6"

# One use of each command, to which any of its options can be added.
EXAMPLES = {
    "print": f"print {RAW}",
    "shape": f"shape {RAW}",
    "info": f"info {RAW}",
    "stats": f"stats {RAW}",
    "find": "find {data} nan --dtype float64 --shape 4,6",
    "diff": f"diff {{data}}, {RAW}",
    "plot": f"plot {RAW.replace('4,6', '5,5,3')}",
    "save": "save {data} saved.npy --dtype float64 --shape 4,6",
    "list": "list",
    "stack": "stack",
    "whose": "whose {data}",
    "graph": "graph {output}",
    "config": "config",
    "types": "types",
    "layout": "layout",
    "help": "help print",
}
EXAMPLES_IN_A_PROCESS = {
    "set": "set scratch = 1 --shape 2,2",
    "trace": "trace never_reached ramp --shape 2,2",
}
# A value for each option or setting that takes one, by its name or else its placeholder.
VALUES = {
    "N": "2",
    "X": "1e-3",
    "BYTES": "4K",
    "TEXT": "label",
    "TEST": "nan",
    "DEVICE": "cpu",
    "DTYPE": "float32",
    "SIZES": "2,2",
    "STEPS": "2,1",
    "plot --shape": "5,5,3",
    "plot --strides": "15,3,1",
    "plot --out": "saved.png",
    "plot --linewidth": "40",
    "trace --log": "{home}/log",
}
SETTINGS = [
    *("precision 2", "threshold 10", "edgeitems 1", "linewidth 40", "max-output 1M", "threads 1"),
    *("sci-mode auto", "sci-mode on", "sci-mode off", "full on", "full off"),
    *("profile default", "profile short", "profile full", "precision=2", "sci_mode True"),
]
OTHER_USES = {
    "config": SETTINGS,
    "types": ["load {release}/types.yaml", "disable Eigen", "enable Eigen"],
    "print": ["--precision=2", "--sci_mode False", "--sci-mode None", "--threshold inf"],
}
FIND_TESTS = ["nan", "inf", "nonfinite", "== 1", "!= 1", "< 1", "<= 1", "> 1", ">= 1"]

ALIASES = ["torch-tensor-repr", "torch-int-array-ref-repr", "torch-dispatch-keyset-repr"]
FUNCTIONS = [
    *("$tensor_numel(image)", "$tensor_size(image, 0)", "$tensor_size(image, -1)"),
    *("$tensor_min(tile)", "$tensor_max(image)", "$tensor_nonfinite(image)"),
]

EXECUTABLE = [
    *("--version", "--help", "-h", "help", "help list", "reference", "", "no-such-command"),
    *("gdb --version", "lldb --version"),
    *("setup", "setup gdb", "setup lldb", "setup --write", "setup --remove", "setup --no-such"),
    *("setup gdb --write", "setup lldb --remove"),
    "core {core} shape {table}",
    "core {core} tensor shape {table}",
    "core {core} 'tensor shape {table}'",
    "core --json {core} shape {table}",
    "core {core} {core} shape {table}",
    "core --sysroot / {core} shape {table}",
    "core {core} shape {table} --sysroot=/",
    "core {core} stack --thread {thread}",
    "core {core} shape {table} --thread all",
    "core {core} save {table} saved.safetensors",
    "core {core} print 0x10",
    "core {core} print weight",
    "core {core} print {table} --no-such-option",
    "core {core} missing shape {table}",
    "core {core}",
    "pid {pid} config",
    "pid {pid} {pid} config --thread all",
    "pid x list",
    # Status 1 shows that the arguments were taken, without the time that a compiler needs.
    "layout generate missing",
    "layout generate missing --include missing",
    "layout generate missing --output saved.json",
    "layout generate missing --output saved.json --string-abi old",
    "layout generate missing --output saved.json --string-abi new",
    "layout generate missing --no-such-option",
]

FROM_DISK = "{code} --dtype uint8 --shape 4 --from-disk"
JSON_ON_A_CORE = [
    *("shape {table}", "info {weight}", "info {output}", "info {column}", "info {meta}"),
    *("info {sparse}", "info {quantized}", "info {nested}", f"info {RAW}"),
    *("stats {scores}", "stats {indices}", "stats {sparse}", f"stats {FROM_DISK}"),
    *("find {table} > 380", "find {scores} nan", "find {indices} > 3", "find {sparse} > 0"),
    "find {data} > 0 --dtype complex128 --shape 2",
    *("diff {table}, {table}", "diff {table}[0], {table}[1]", "diff {scores}, {scores}"),
    *("list", "list --nonfinite", "stack", "whose", "whose {data} + 8", "whose {data} + 3072"),
    *("graph {output}", "config", "config precision", "layout"),
    *("types", "types load {release}/types.yaml"),
]
JSON = [
    *(f"core {{core}} {line}" for line in JSON_ON_A_CORE),
    "core {core} {core} shape {table}",
    "core {core} missing shape {table}",
    "pid {pid} config precision --thread all",
    "pid {pid} layout",
]
JSON_IN_A_PROCESS = ["info bytewise", "info on_gpu", "types"]
# Kinds of value that another machine or PyTorch may give, by the end of the path.
VARYING = {
    ".also_loaded": {"null", "string"},
    ".function": {"null", "string"},
    "[].kind": {"null", "string"},
    "[].storage": {"null", "address"},
    "[].shape[]": {"null", "integer"},
    "tensors[].index": {"null", "array"},
}
# Whether these appear depends on which tensors happen to lie nearby or on the stack.
INCIDENTAL = {"stack": ".gradient_of", "whose": ".gradient_of"}

DTYPES = """
    float16 half fp16 f16 bfloat16 bf16 float32 float fp32 f32 single float64 double fp64 f64
    int8 char i8 int8_t int16 short i16 int16_t int32 int i32 int32_t int64 long i64 int64_t
    uint8 byte u8 uint8_t uint16 u16 uint16_t uint32 u32 uint32_t uint64 u64 uint64_t bool
    complex32 chalf complex64 cfloat complex128 cdouble float8_e4m3fn e4m3 e4m3fn fp8_e4m3
    float8_e5m2 e5m2 fp8_e5m2 torch.bfloat16 np.int16 at::kLong c10::ScalarType::ComplexFloat
"""
EXPRESSIONS_ON_A_CORE = [
    "print {table_object}[1, :2]",
    "print {sparse}.indices",
    "print {sparse}.values[:2]",
    "print {nested}[-1]",
    "print {table}[7 // 2, -7 / 2]",
    "print {table}[[0, 2], :2][1:]",
    "shape {table}[False]",
    "shape {table}[None, ..., ::2]",
    "print {data} + 16 --dtype f64 --shape 2x2",
    "print {data}[1, :] --dtype f64 --shape '(2, 3)' --strides 1,4",
    *(f"find {{table}}[0, :3] {test}" for test in FIND_TESTS),
]
EXPRESSIONS_IN_A_PROCESS = [
    "print (buffers[2]) --shape 2",
    "print buffers[0] + cols --shape rows,cols",
    "print ramp[1, :] --shape rows,cols",
    "print halves --dtype at::kHalf",
    "print weights --shape 2,1",
    "print image[i, i + 1:]",
    "print image[0, i::n]",
    "print image[(n - 1) * 1, minus % 2]",
    "print image[minus / 2, minus // 2]",
    "print image[(Model::kRows)]",
    "print image.pixels --shape 3x2",
    "print view.storage->planes[-1] --dtype float --shape 2",
    "find image >= cols",
    "set scratch = 0 --shape 4",
    "set scratch[1:] = cols --shape 4",
    "set scratch[0] = nan --shape 4",
    "print scratch --shape 4",
]
EXPRESSIONS_IN_AN_OPERATOR = [
    "print layers[one - 1].weight[one + 1, :2]",
    "print shared->history[-1][0]",
    "print unique->weight[0, :2]",
    "print array[-1][0]",
    "print tensor_list[-1]",
    "print list[-1][1]",
    "print outputs[2][..., ::2]",
    "print pointer[0, 1:]",
    "print bias[1]",
    "print boxed[1]",
    "print &local",
    "print data --shape sizes",
    "print data --shape sizes --strides 1,2",
]

PATHS = {
    "checkout": ["build/tensorloupe", "build/libtensorloupe.so", "core/include/tensorloupe.h"],
    "prefix": ["bin/tensorloupe", "lib/tensorloupe/libtensorloupe.so", "include/tensorloupe.h"],
}
LOAD_LINES = {
    place: {
        "gdb": f"source {folder}/plugin/tensorloupe_gdb.py",
        "lldb": f"command script import '{folder}/plugin/tensorloupe_lldb.py'",
    }
    for place, folder in {"checkout": "{checkout}", "prefix": "{prefix}/lib/tensorloupe"}.items()
}
DESCRIBED = """
    image grey older newer inside tile spanned owned shared handle counted packed pitched bytewise
    by_row by_column erased traited overridden aliased late unnamed view narrow on_gpu dense remote
    tagged
"""
# Variables of tests/programs/operator.cpp that are read through the layout table.
AROUND_A_TENSOR = """
    local bias no_bias borrowed lent owned tensor_list list indices boxed boxed_int boxed_real
    boxed_bool boxed_none boxed_text boxed_list boxed_tuple boxed_device boxed_complex accessor
    packed sizes sym sym_sizes dims alpha count flag phase dtype meta device options cuda
"""
