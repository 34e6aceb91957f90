// Stands in for the `debug` package, which the MQTT parser calls twenty times for each packet.
module.exports = () => () => {};
