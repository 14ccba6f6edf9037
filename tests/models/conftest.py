import pytest

from bridge.config import BUILTIN, Secrets
from bridge.routers.models import model_router
from tests.fakes.dify import FakeDify


@pytest.fixture
def server():
    with FakeDify() as fake:
        yield fake


@pytest.fixture
async def connect(example, server):
    """Makes a model router that talks to `server`. Keywords replace its settings."""
    made = []

    def make(name="dify", timeout=20, **settings):
        routing = example.router.model_copy(update={"timeout": timeout})
        config = example.model_copy(update={"router": routing})
        secrets = Secrets(server.env | server.openai_env | settings)
        made.append(model_router(name, BUILTIN, config, secrets))
        return made[-1]

    yield make
    for router in made:
        await router.close()


@pytest.fixture(autouse=True)
def at_a_known_hour(afternoon):
    pass
