from kandev.core.runtime import Service
from kandev.previews.listening import listen

SERVICES: list[Service] = [listen]
