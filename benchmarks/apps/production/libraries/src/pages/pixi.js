import { Application, Assets, Sprite } from "pixi.js";
import { fetchJson } from "../../shared/api.js";
import textureUrl from "../texture.png?no-inline";
import { mountList, registerOrdersRoute } from "../views.js";

const FADE_OUT_MS = 300;
const app = new Application();

function fadeOut(container) {
  const { promise, resolve } = Promise.withResolvers();
  app.ticker.add(function onTick({ deltaMS }) {
    container.alpha -= deltaMS / FADE_OUT_MS;
    if (container.alpha > 0) return;
    app.ticker.remove(onTick);
    resolve();
  });
  return promise;
}

async function main() {
  await app.init({ width: 320, height: 180 });
  document.body.append(app.canvas);
  const [texture, products] = await Promise.all([Assets.load(textureUrl), fetchJson("products")]);
  const sprite = app.stage.addChild(new Sprite({ texture, anchor: 0.5, x: 160, y: 90 }));
  app.ticker.add(({ deltaTime }) => {
    sprite.rotation += 0.02 * deltaTime;
  });

  const unmountProducts = mountList("products", products);
  registerOrdersRoute(async () => {
    await fadeOut(sprite);
    unmountProducts();
    mountList("orders", await fetchJson("orders"));
  });
}

main();
