"""What every simulated robot has: a bench with a plant and sensors, a pose, and ways to break."""

from collections.abc import Callable

from softcrawl._files.sections import AirSim, RobotFile
from softcrawl._files.sensors import Sensor
from softcrawl._pose import Pose
from softcrawl._protocol.messages import SensorKind
from softcrawl_sim._native import (
    AnalogSensor,
    Bench,
    Plant,
    VirtualBmp280,
    VirtualMprls,
    VirtualSensor,
)

Faults = dict[str, Callable[[], None]]

LEAK_OVER_FILL = 20  # an injected leak is more than its valve can make up for
_ANALOG_NOISE_RATIO = 8  # about half a count, with the presets' noise


def setting(target: object, name: str, value: object) -> Callable[[], None]:
    return lambda: setattr(target, name, value)


class World:
    auto_reset = True  # whether opening the port resets the board

    def __init__(self, file: RobotFile, plant: Plant) -> None:
        self.file = file
        self.bench = Bench(plant)
        self.sensors: list[VirtualSensor] = []

    def pose(self) -> Pose:
        return Pose()

    def check(self) -> None:
        """Raise RobotError if the robot has come to grief."""

    def faults(self) -> Faults:
        """Those of a sensor strike the first."""
        if not self.sensors:
            return {}
        return {
            "sensor-unplugged": setting(self.sensors[0], "plugged", False),
            "sensor-frozen": setting(self.sensors[0], "frozen", True),
            "sensor-reset": self.sensors[0].restart,
            "sensor-wild": setting(self.sensors[0], "wild_samples", 2**30),
            "i2c-stuck": setting(self.bench, "bus_stuck", True),
        }

    def add_sensor(
        self, described: Sensor, chamber: int, air: AirSim, seed: int, vacuum: bool = False
    ) -> None:
        arguments = described.place, chamber, (seed + 7919 * chamber) % 2**32
        sensor: VirtualSensor
        if described.kind is SensorKind.ANALOG:
            sensor = AnalogSensor(*arguments)
            sensor.ambient_pa = air.ambient_kpa * 1e3
            sensor.zero_v = described.zero_v
            sensor.pa_per_v = described.slope_kpa_per_v(vacuum) * 1e3
            sensor.noise_pa = air.sensor_noise_pa * _ANALOG_NOISE_RATIO
        else:
            chip = VirtualMprls if described.kind is SensorKind.MPRLS else VirtualBmp280
            sensor = device = chip(*arguments)
            sensor.noise_pa = air.sensor_noise_pa
            if isinstance(sensor, VirtualBmp280) and described.type == "bme280":
                sensor.chip_id = 0x60
            if described.mux_channel is not None:
                device.mux_channel = described.mux_channel
                self.bench.mux_address = described.mux_address
        self.bench.add_sensor(sensor)
        self.sensors.append(sensor)
