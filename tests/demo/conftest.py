import pytest

from evoskill.demo.shop import Shop


@pytest.fixture(scope="session")
def running_shop():
    with Shop() as shop:
        yield shop


@pytest.fixture
def shop(running_shop):
    running_shop.start()
    running_shop.reset()
    return running_shop
