export * from 'mcp-uat/bullmq';
