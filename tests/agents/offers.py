"""What agents answer when a session opens, in each dialect."""


def modes(current="auto"):
    offered = [{"id": mode, "name": mode.title()} for mode in ("default", "read-only", "auto")]
    return {"modes": {"currentModeId": current, "availableModes": offered}}


def models(current="small"):
    offered = [{"modelId": model, "name": model.title()} for model in ("small", "large")]
    return {"models": {"currentModelId": current, "availableModels": offered}}


def config_options(current="small", offered=("small", "large")):
    values = [{"value": model, "name": model.title()} for model in offered]
    option = {"id": "llm", "name": "Model", "category": "model", "type": "select", "currentValue": current}
    return {"configOptions": [option | {"options": [{"group": "all", "name": "All", "options": values}]}]}


def commands(*names):
    offered = [
        {"name": name, "description": f"Does <b>{name}</b>", "input": {"hint": "what"}} for name in names
    ]
    return {"sessionUpdate": "available_commands_update", "availableCommands": offered}
