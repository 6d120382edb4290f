@_exported import TidingsJSON
