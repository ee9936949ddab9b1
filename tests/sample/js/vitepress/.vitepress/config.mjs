import sidebar from './sidebar.json';

export default {
  title: 'tidepool',
  base: '/vitepress-search/',
  locales: { root: { label: 'English' }, fr: { label: 'Français', lang: 'fr' } },
  themeConfig: {
    search: { provider: 'local' },
    sidebar: [{ text: 'Showcase', link: '/showcase' }, { text: 'API reference', link: '/api' }, ...sidebar],
  },
};
