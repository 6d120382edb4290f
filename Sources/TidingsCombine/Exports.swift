@_exported import Tidings
