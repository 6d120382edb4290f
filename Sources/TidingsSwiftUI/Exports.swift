@_exported import TidingsBridge
