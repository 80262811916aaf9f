from kandev.core.runtime import Service
from kandev.previews.dev_servers.supervisor import supervise
from kandev.previews.listening import listen

SERVICES: list[Service] = [listen, supervise]
