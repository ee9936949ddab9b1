export default {
  title: "Tidepool Kit",
  base: "/vitepress/",
  sitemap: { hostname: "https://tidepool.example/vitepress/" },
  themeConfig: { sidebar: [{ text: "Field guide", link: "/guide/" }] },
};
