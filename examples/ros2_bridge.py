"""Republish a device's poses as geometry_msgs/PoseStamped on /head_pose.

    python3 examples/ros2_bridge.py mqtt://broker DEVICE

The frame has optical axes (x right, y down, z forward), so its name ends as REP-103 asks. The stamp is the
device's capture time, so keep the two clocks in step.
"""

import sys

import rclpy
from geometry_msgs.msg import PoseStamped

from edgepose.client import MqttClient

rclpy.init()
node = rclpy.create_node("edgepose_bridge")
publisher = node.create_publisher(PoseStamped, "head_pose", 1)
with MqttClient(sys.argv[1], sys.argv[2]) as client:
    while rclpy.ok():
        record = client.get(timeout_s=0.5)
        if record is None or record.get("state") != "tracking" or "unix_time" not in record:
            continue
        message = PoseStamped()
        message.header.frame_id = f"edgepose_{record['frame_id']}_optical"
        message.header.stamp.sec, message.header.stamp.nanosec = divmod(round(record["unix_time"] * 1e9), 10**9)
        position, orientation = message.pose.position, message.pose.orientation
        position.x, position.y, position.z = map(float, record["position_m"])
        orientation.x, orientation.y, orientation.z, orientation.w = map(float, record["quaternion"])
        publisher.publish(message)
