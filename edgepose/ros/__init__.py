"""A ROS 2 node that follows REP-155. docs/ros.md describes it."""
