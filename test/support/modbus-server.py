"""A Modbus server that is not ours. Usage: modbus-server.py tcp PORT, or modbus-server.py rtu PATH."""

import asyncio
import sys

from pymodbus.datastore import ModbusSequentialDataBlock, ModbusServerContext, ModbusSlaveContext
from pymodbus.server import StartAsyncSerialServer, StartAsyncTcpServer
from pymodbus.transaction import ModbusRtuFramer


class Logged(ModbusSequentialDataBlock):
    def setValues(self, address, values):
        super().setValues(address, values)
        print(f"wrote {address}={int(values[0])}", file=sys.stderr, flush=True)


class MultipleWritesOnly(ModbusSlaveContext):
    def validate(self, function, address, count=1):
        return function not in (5, 6) and super().validate(function, address, count)


def unit(inputs, holding, kind=ModbusSlaveContext):
    tables = {"ir": inputs, "hr": holding, "co": [0] * 4, "di": [0] * 9 + [1]}
    return kind(**{name: Logged(0, values) for name, values in tables.items()}, zero_mode=True)


ROOM_SENSOR = unit(inputs=[0x444B, 0x0000, 0xFFC9], holding=[480])
S8 = unit(inputs=[0, 0, 0, 640], holding=[0] * 0x1F + [180])
AIR_UNIT = unit(inputs=[0], holding=[0, 0], kind=MultipleWritesOnly)
CONTEXT = ModbusServerContext({0: AIR_UNIT, 1: ROOM_SENSOR, 0x68: S8}, single=False)


async def main(kind, place):
    options = {"context": CONTEXT, "defer_start": True, "ignore_missing_slaves": True}
    if kind == "tcp":
        server = await StartAsyncTcpServer(address=("127.0.0.1", int(place)), allow_reuse_address=True, **options)
    else:
        server = await StartAsyncSerialServer(port=place, baudrate=9600, framer=ModbusRtuFramer, **options)
        await server.start()
    print("ready", file=sys.stderr, flush=True)
    await server.serve_forever()


asyncio.run(main(*sys.argv[1:]))
