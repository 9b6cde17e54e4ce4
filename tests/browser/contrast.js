// Every visible text with its contrast ratio, as WCAG 2 defines it. Disabled controls are exempt.
() => {
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const painted = () => {
    const [r, g, b, a] = pixel.getImageData(0, 0, 1, 1).data;
    return [r, g, b, a / 255];
  };
  const rgba = (colour) => {
    pixel.clearRect(0, 0, 1, 1);
    pixel.fillStyle = colour;
    pixel.fillRect(0, 0, 1, 1);
    return painted();
  };
  const over = (top, under, opacity = 1) =>
    [0, 1, 2].map((at) => top[at] * top[3] * opacity + under[at] * (1 - top[3] * opacity));
  const luminance = (colour) =>
    colour
      .map((part) => part / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
      .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0);

  const cellUnder = (label, cells) => {
    const [own, all] = [label, cells].map((one) => one.getBoundingClientRect());
    const [x, y] = [own.x + own.width / 2 - all.x, own.y + own.height / 2 - all.y];
    pixel.clearRect(0, 0, 1, 1);
    pixel.drawImage(cells, -x, -y, all.width, all.height);
    return painted();
  };

  const contrast = (element, pseudo) => {
    const line = [];
    for (let own = element; own; own = own.parentElement) line.unshift(own);
    let [ground, opacity] = [[255, 255, 255], 1];
    for (const own of line) {
      const style = getComputedStyle(own);
      opacity *= style.opacity;
      // A slider's value stands above its thumb, not on it.
      const thumb = own.matches(":has(> [data-testid=stSliderThumbValue])");
      if (!thumb) ground = over(rgba(style.backgroundColor), ground, opacity);
    }
    const cells = element.closest(".hm")?.querySelector("image");
    if (cells) ground = over(cellUnder(element, cells), ground);
    // A label inside a bar lies on its neighbour, not on its parent.
    const bar = element.closest(".bartext-inside")?.parentElement.querySelector("path");
    if (bar) ground = over(rgba(getComputedStyle(bar).fill), ground);
    const style = getComputedStyle(element, pseudo);
    const drawn = element instanceof SVGElement;
    opacity *= drawn ? style.fillOpacity : 1;
    const ink = over(rgba(drawn ? style.fill : style.color), ground, opacity);
    const [dark, light] = [luminance(ink), luminance(ground)].sort((a, b) => a - b);
    return (light + 0.05) / (dark + 0.05);
  };

  const counts = (element) =>
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    element.getBoundingClientRect().width > 1 &&
    !element.closest(
      "[disabled], [aria-disabled=true], [data-disabled], [data-testid=stIconMaterial], " +
        "#js-plotly-tester",
    );
  const found = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { parentElement: element, data: text } = walker.currentNode;
    if (text.trim() && counts(element)) found.push([text, contrast(element)]);
  }
  for (const input of document.querySelectorAll("input[placeholder]")) {
    if (input.placeholder && !input.value && counts(input)) {
      found.push([input.placeholder, contrast(input, "::placeholder")]);
    }
  }
  return found;
};
