// Generated from ../js by `npm run build`. Do not edit.
"use strict";var bundle=(()=>{var __defProp=Object.defineProperty;var __getOwnPropDesc=Object.getOwnPropertyDescriptor;var __getOwnPropNames=Object.getOwnPropertyNames;var __hasOwnProp=Object.prototype.hasOwnProperty;var __export=(target,all)=>{for(var name in all)__defProp(target,name,{get:all[name],enumerable:true})};
var __copyProps=(to,from,except,desc)=>{if(from&&typeof from==="object"||typeof from==="function"){for(let key of __getOwnPropNames(
from))if(!__hasOwnProp.call(to,key)&&key!==except)__defProp(to,key,{get:()=>from[key],enumerable:!(desc=
__getOwnPropDesc(from,key))||desc.enumerable})}return to};var __toCommonJS=mod=>__copyProps(__defProp({},"__esModule",{value:true}),mod);var selector_validator_exports={};__export(selector_validator_exports,{install:()=>install});var{parse:parseJson,stringify:stringifyJson}=JSON;var{defineProperty,getOwnPropertyDescriptor,assign}=Object;
var{apply,construct}=Reflect;var Native={Date,FormData,Map,Promise,Proxy,RegExp,Set,URL,WeakMap,WeakSet};
var globalEval=eval;var getEpochTime=Date.now;var compiledRegexes=new Native.Map;var asciiTables=new Native.Map;var replaceWithRegex=Native.RegExp.prototype[Symbol.replace];var programs=new Native.WeakMap;function isXPath(selector){return/^[/(]/.test(selector)}function queryElements(selector,page){if(!isXPath(
selector))return[...page.querySelectorAll(selector)];const nodes=page.evaluate(selector,page,null,XPathResult.
ORDERED_NODE_SNAPSHOT_TYPE);const elements=[];for(let index=0;index<nodes.snapshotLength;index++){const node=nodes.
snapshotItem(index);elements.push(node.tagName?node:node.ownerElement??node.parentElement)}return elements.
filter(Boolean)}function install({selector,allowsXPath}){const isXPathSelector=allowsXPath&&isXPath(selector);try{if(isXPathSelector)
queryElements(selector,document);else document.querySelector(selector);return""}catch{return`is not \
a valid ${isXPathSelector?"XPath for elements":"CSS selector"}: ${selector}`}}return __toCommonJS(selector_validator_exports);})();
