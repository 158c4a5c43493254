"""Build the ROS message packages that have no wheels, with ROS's own generators.

python -m tools.rig.ros_messages FOLDER      then put FOLDER/tf2_msgs and FOLDER/hri_msgs on the PYTHONPATH

They lack introspection, which only ROS's tools need. Fast DDS complains of that on standard error, and carries on.
"""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import rosidl_generator_c
import rosidl_generator_py
import rosidl_typesupport_fastrtps_c
from rosidl_adapter.msg import convert_msg_to_idl
from rosidl_cli.command.helpers import generate_visibility_control_file
from rosidl_generator_type_description import generate_type_hash

# The fields of the definitions in ros2/geometry2 and ros4hri/hri_msgs, in their order.
PACKAGES = {
    "tf2_msgs": {"TFMessage": ["geometry_msgs/TransformStamped[] transforms"]},
    "hri_msgs": {
        "IdsList": ["std_msgs/Header header", "string[] ids"],
        "NormalizedRegionOfInterest2D": [
            "std_msgs/Header header",
            *(f"float32 {name}" for name in ("xmin", "ymin", "xmax", "ymax", "c")),
        ],
    },
}
_USED = "builtin_interfaces", "std_msgs", "geometry_msgs"
_PREFIX = Path(sys.prefix)  # where the wheels put ROS's include, lib and share
_GENERATORS = {
    "generator_type_description": generate_type_hash,
    "generator_c": rosidl_generator_c.generate_c,
    "typesupport_fastrtps_c": rosidl_typesupport_fastrtps_c.generate_typesupport_fastrtps_c,
    "generator_py": lambda arguments: rosidl_generator_py.generate_py(arguments, ["rosidl_typesupport_c"]),
}


def _generate(package: str, out: Path) -> None:
    names, arguments = PACKAGES[package], out / "arguments.json"
    (out / "msg").mkdir(parents=True)
    for name, lines in names.items():
        (out / f"msg/{name}.msg").write_text("\n".join(lines))
        convert_msg_to_idl(out, package, Path(f"msg/{name}.msg"), out / "msg")
    for generator, generate in _GENERATORS.items():
        templates = _PREFIX / f"share/rosidl_{generator}/resource"
        settings = {
            "package_name": package,
            "output_dir": str(out),
            "template_dir": str(templates),
            "idl_tuples": [f"{out}:msg/{name}.idl" for name in names],
            "type_description_tuples": [f"msg/{name}.idl:{out}/msg/{name}.json" for name in names],
            "include_paths": [f"{used}:{_PREFIX}/share/{used}" for used in _USED],
            "target_dependencies": [],
        }
        arguments.write_text(json.dumps(settings))
        generate(str(arguments))
        for template in templates.glob("*.h.in"):
            header = out / "msg" / template.stem
            generate_visibility_control_file(package_name=package, template_path=template, output_path=header)


def _compile(package: str, out: Path) -> None:
    """Into one library, whose type support is Fast DDS's without the usual dispatcher before it."""
    includes = out.parent, _PREFIX / "include", *(_PREFIX / "include").iterdir(), np.get_include()
    handle = "rosidl_typesupport_{}__get_message_type_support_handle__" + package + "__msg__{}"
    kinds = "generator_c", "generator_py", "typesupport_fastrtps_c"
    command = [
        *("gcc", "-shared", "-fPIC", "-w", "-o", out / f"{package}_s__rosidl_typesupport_c.so"),
        *out.rglob("*.c"),
        *out.rglob("*.cpp"),
        *(f"-I{folder}" for folder in (*includes, sysconfig.get_path("include"))),
        *(f"-D{handle.format('c', name)}={handle.format('fastrtps_c', name)}" for name in PACKAGES[package]),
        f"-L{_PREFIX}/lib",
        *(f"-l{used}__rosidl_{kind}" for used in _USED for kind in kinds),
        *("-lrosidl_runtime_c", "-lrosidl_typesupport_fastrtps_c", "-lrcutils", "-lfastcdr", "-lstdc++"),
    ]
    subprocess.run(command, check=True)


def main(folder: Path) -> None:
    os.environ["AMENT_PREFIX_PATH"] = sys.prefix
    for package in PACKAGES:
        out = folder.resolve() / package / package
        _generate(package, out)
        _compile(package, out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
