"""The node, from its parameters to its exit."""

import signal
import threading
from contextlib import ExitStack
from dataclasses import fields

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.exceptions import InvalidTopicNameException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ..core.errors import InputError
from .device import DeviceSource
from .images import ImageSource
from .mount import Mount
from .settings import Settings
from .topics import Topics


def _settings(node: Node) -> Settings:
    names = [field.name for field in fields(Settings)]
    for name in names:
        node.declare_parameter(name, None, ParameterDescriptor(read_only=True, dynamic_typing=True))
    return Settings.of({name: node.get_parameter(name).value for name in names})


def run(arguments: list[str]) -> None:
    stop = threading.Event()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: stop.set())
    with ExitStack() as stack:
        try:
            # rclpy's own handlers would shut it down before our last message.
            rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise InputError(f"ROS did not start: {error}") from None
        stack.callback(rclpy.shutdown)
        node = Node("edgepose")
        stack.callback(node.destroy_node)
        settings = _settings(node)
        mount, topics = Mount(node, settings.robot_frame), Topics(node)
        if settings.mqtt:
            stack.callback(DeviceSource(node, settings, mount, topics.publish).close)
        else:
            try:
                ImageSource(node, settings, mount, topics.publish)
            except InvalidTopicNameException:
                raise InputError(f"image must be a topic's name, not {settings.image!r}") from None
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        while not stop.is_set():
            executor.spin_once()
        topics.publish_nobody()
