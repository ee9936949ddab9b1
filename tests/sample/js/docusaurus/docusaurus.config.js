module.exports = {
  title: 'tidepool',
  url: 'https://tidepool.example',
  baseUrl: '/docusaurus/',
  presets: [['classic', { docs: { includeCurrentVersion: false }, blog: false }]],
  // Each writes its own index. The search box is that of the second.
  plugins: ['docusaurus-lunr-search'],
  themes: [['@easyops-cn/docusaurus-search-local', { hashed: true, indexBlog: false }]],
  themeConfig: { navbar: { title: 'tidepool', items: [{ to: '/docs/', label: 'Docs' }] } },
};
