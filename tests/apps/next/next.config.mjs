export default { agentRules: false, experimental: { agentUpgrade: false } };
